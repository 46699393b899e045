package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/idiolect/idiolect/internal/eval"
)

// The area of a plot's drawing that its data takes.
const left, right, top, bottom = 46.0, 388.0, 12.0, 196.0

const bins = 10

// plot is a line chart in the drawing's coordinates.
type plot struct {
	Title, X, Empty string // Empty is said in place of a plot that has no lines
	Lines           []line
	XTicks, YTicks  []tick
}

type line struct {
	Name   string
	Points [][2]float64
}

type tick struct {
	At    float64
	Label string
}

func plots(r *eval.Report) []plot {
	growth := plot{Title: "Held-out scores against training size", X: "pairs", Empty: "The style has no scored checkpoint."}
	for _, score := range []string{"success", "joint", "style_accuracy", "copy_rate"} {
		l := line{Name: score}
		for _, c := range r.History {
			if value, ok := c.Scores[score]; ok {
				l.Points = append(l.Points, [2]float64{float64(c.Pairs), value})
			}
		}
		growth.Lines = append(growth.Lines, l)
	}
	silhouette := line{Name: fmt.Sprint("silhouette; chosen k is ", r.Pool.Clusters)}
	for k, value := range r.Pool.Silhouettes {
		if k, err := strconv.Atoi(k); err == nil {
			silhouette.Points = append(silhouette.Points, [2]float64{float64(k), value})
		}
	}
	all := []plot{
		growth, {Title: "Silhouette against k", X: "clusters", Empty: "The style has no drafted pool.", Lines: []line{silhouette}},
		distribution(r, "probability of the style", 1, func(s *eval.System) []float64 { return s.Styled }),
	}
	if r.Task.References != nil {
		all = append(all, distribution(r, "sentence chrF", 100, func(s *eval.System) []float64 { return s.Sentences["chrf"] }))
	} else {
		all = append(all, distribution(r, "character self-BLEU", 1, func(s *eval.System) []float64 { return s.Sentences["self_bleu"] }))
	}
	for i := range all {
		all[i].layOut()
	}
	return all
}

func distribution(r *eval.Report, name string, most float64, scores func(*eval.System) []float64) plot {
	p := plot{Title: "Share of sentences by " + name, X: name, Empty: "This was not scored."}
	for _, s := range r.Systems {
		if values := scores(s); len(values) > 0 {
			l := line{Name: s.Name}
			for bin := range bins {
				l.Points = append(l.Points, [2]float64{(float64(bin) + 0.5) * most / bins, 0})
			}
			for _, value := range values {
				l.Points[max(0, min(bins-1, int(value/most*bins)))][1] += 1 / float64(len(values))
			}
			p.Lines = append(p.Lines, l)
		}
	}
	return p
}

// layOut turns the data into coordinates, on axes that take in zero.
func (p *plot) layOut() {
	p.Lines = slices.DeleteFunc(p.Lines, func(l line) bool { return len(l.Points) == 0 })
	for axis, ends := range [][2]float64{{left, right}, {bottom, top}} {
		var low, high float64
		for _, l := range p.Lines {
			for _, point := range l.Points {
				low, high = min(low, point[axis]), max(high, point[axis])
			}
		}
		step := roundStep(cmp.Or(high-low, 1) / 5)
		first, last := math.Floor(low/step), max(1, math.Ceil(high/step-1e-9))
		place := func(value float64) float64 {
			return math.Round(ends[0] + (value/step-first)/(last-first)*(ends[1]-ends[0]))
		}
		ticks := []*[]tick{&p.XTicks, &p.YTicks}[axis]
		for n := first; n <= last; n++ {
			*ticks = append(*ticks, tick{place(n * step), strconv.FormatFloat(n*step, 'g', 7, 64)})
		}
		for _, l := range p.Lines {
			for i := range l.Points {
				l.Points[i][axis] = place(l.Points[i][axis])
			}
		}
	}
	for _, l := range p.Lines {
		slices.SortStableFunc(l.Points, func(a, b [2]float64) int { return cmp.Compare(a[0], b[0]) })
	}
}

// roundStep is the least 1, 2 or 5 times a power of ten that is not under a step.
func roundStep(step float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(step)))
	factors := []float64{1, 2, 5, 10}
	return power * factors[slices.IndexFunc(factors, func(f float64) bool { return f*power >= step*(1-1e-9) })]
}
