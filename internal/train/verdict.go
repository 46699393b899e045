package train

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/idiolect/idiolect/internal/eval/metrics"
	"github.com/idiolect/idiolect/schemas"
)

const (
	// collapse is the share of the served checkpoint's score under which a new one is declined however few pairs there are to compare on.
	collapse = 0.5
	// worthless is the success under which a generator is not served even as a style's first. Copying and other cheats score less.
	worthless = 0.05
	// leastSuccess is the share of rewrites that must succeed for a generator to be called a success.
	leastSuccess = 0.2
	// fewestJudged is the held-out pairs that it takes to call a generator better than copying.
	fewestJudged = 10
)

// marks are how a generator did in an examination.
type marks struct {
	joint, success metrics.Measure // the latter may be zero
	scores         map[string]float64
	seconds        float64 // that its rewrites took, with their check; 0 if that tells nothing
}

// deciding returns the measure that promotion goes by, and its name.
func (m marks) deciding() (metrics.Measure, string) {
	if math.IsNaN(m.success.Value()) {
		return m.joint, "joint"
	}
	return m.success, "success"
}

// verdict is how a generator did in one style.
type verdict struct {
	style, reason string
	scores        map[string]float64
	declined      bool
}

// rule is what it takes to decline a generator.
type rule struct {
	leastPairs int     // that a comparison is trusted on
	confidence float64 // the share of the resamples in which it may be worse
}

// alone judges a generator by its own marks. One that replaces a checkpoint which may not be served any more is not to be declined.
func (r rule) alone(style string, now marks, declinable bool) verdict {
	v := verdict{style: style, scores: map[string]float64{}}
	maps.Copy(v.scores, now.scores)
	if success := now.success.Value(); success < worthless && r.confidence < 1 && declinable {
		v.declined, v.reason = true, fmt.Sprintf("only %.0f%% of its rewrites succeed: give the style more text", 100*success)
	}
	return v
}

// compare holds a generator to the best of the served one's line, or quality could sink in steps that are each too small to show.
// For that, a promoted checkpoint records how far it is behind the best.
func (r rule) compare(v *verdict, own, rivals marks, rival schemas.Checkpoint) {
	measure, name := own.deciding()
	earlier, _ := rivals.deciding()
	pairs := len(slices.DeleteFunc(measure.Sentences(), math.IsNaN))
	if v.scores["compared_pairs"] = float64(pairs); pairs == 0 {
		v.reason = "there are no held-out pairs to compare on"
		return
	}
	now, before, behind := measure.Value(), earlier.Value(), rival.Scores[keyOf(rival, "behind_"+name, v.style)]
	difference := measure.Bootstrap().Minus(earlier.Bootstrap())
	interval, worse := difference.Interval(), difference.Below(behind)
	v.scores["served_joint"], v.scores["served_"+name] = rivals.joint.Value(), before
	v.scores["gain_low"], v.scores["gain_high"], v.scores["chance_worse"] = interval[0], interval[1], worse
	maps.DeleteFunc(v.scores, func(_ string, value float64) bool { return math.IsNaN(value) })
	word := "no worse"
	switch {
	case pairs < r.leastPairs && now < collapse*before && r.confidence < 1:
		v.declined, word = true, "far worse"
	case pairs < r.leastPairs:
		word = "too few pairs to tell"
	case worse > r.confidence:
		v.declined, word = true, "worse"
	case worse > 0.5 && r.confidence == 1:
		word = "lower, but promote.confidence is 1"
	case now < before+behind:
		v.scores["behind_"+name], word = before+behind-now, "not shown to be worse"
	}
	if v.reason = fmt.Sprintf("%s: %s score %.3f against %.3f on %d held-out sentences", word, name, now, before, pairs); behind > 0 {
		v.reason += fmt.Sprintf(", and an earlier checkpoint was %.3f above that", behind)
	}
}

// trade judges a distilled student, which is expected to be worse than its adapter, and says what its pace costs.
func (r rule) trade(v *verdict, own, adapters marks) {
	measure, name := own.deciding()
	earlier, _ := adapters.deciding()
	now, before := measure.Value(), earlier.Value()
	if math.IsNaN(now + before) {
		v.reason = "distilled: there are no held-out pairs to compare on"
		return
	}
	v.scores["served_"+name], v.reason = before, "distilled: "
	if adapters.seconds > 0 {
		v.scores["pace_ratio"] = adapters.seconds / own.seconds
		v.reason += fmt.Sprintf("%.1f times the adapter's pace, for ", v.scores["pace_ratio"])
	}
	v.reason += fmt.Sprintf("a %s score of %.3f against %.3f", name, now, before)
	if v.declined = now < collapse*before && r.confidence < 1; v.declined {
		v.reason += ", which is under half: give it more plain sentences, or a larger base"
	}
}

// record declines a generator that any style has. A group's scores are the means of its styles', which stand beside them as "score/style".
func record(generator *schemas.Checkpoint, verdicts []verdict) {
	scores, byName, grouped := map[string]float64{}, map[string][]float64{}, len(generator.Styles) > 0
	maps.Copy(scores, generator.Scores)
	generator.Status = schemas.StatusPromoted
	var reasons []string
	for _, v := range verdicts {
		for name, value := range v.scores {
			if byName[name] = append(byName[name], value); grouped {
				scores[name+"/"+v.style] = value
			}
		}
		if v.declined {
			generator.Status = schemas.StatusDeclined
		}
		if v.reason != "" && grouped {
			reasons = append(reasons, "in "+v.style+", "+v.reason)
		} else if v.reason != "" {
			reasons = append(reasons, v.reason)
		}
	}
	for name, values := range byName {
		scores[name] = metrics.Mean(values).Value()
	}
	generator.Scores, generator.Reason = scores, cmp.Or(strings.Join(reasons, "; "), generator.Reason)
}

// keyOf is the name under which a generator has a score in a style.
func keyOf(generator schemas.Checkpoint, name, style string) string {
	if _, own := generator.Scores[name+"/"+style]; own || len(generator.Styles) > 0 {
		return name + "/" + style
	}
	return name
}

// Warning says why a generator should not be called a success in a style, with the remedy, or nothing.
func Warning(generator schemas.Checkpoint, style string) string {
	score := func(name string) float64 { return generator.Scores[keyOf(generator, name, style)] }
	const remedy = "It answers until there is a better one: give the style more text."
	ours, copying, pairs := score("chrf"), score("copy_chrf"), generator.Scores["validation_pairs"]
	switch _, measured := generator.Scores[keyOf(generator, "success", style)]; {
	case measured && score("success") < leastSuccess:
		return fmt.Sprintf("only %.0f%% of its rewrites succeed. %s", 100*score("success"), remedy)
	case measured:
	case ours < copying && score("bleu") <= score("copy_bleu"): // chrF alone favours copying, even over a useful model
		return fmt.Sprintf("it does worse than copying its input (chrF %.1f against %.1f; held-out pairs: %.0f). %s", ours, copying, pairs, remedy)
	case pairs < fewestJudged:
		return fmt.Sprintf("it has too few held-out pairs (%.0f) to show that it does better than copying its input. %s", pairs, remedy)
	}
	return ""
}
