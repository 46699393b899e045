package coach

import (
	"math"
	"strings"

	"github.com/idiolect/idiolect/internal/eval/metrics"
	"github.com/idiolect/idiolect/schemas"
)

const (
	// A share is drawn towards its prior as if so many more places had shown that, and an edit's first use counts for half.
	priorPlaces, discount = 3, 0.5
	// unknownChance is the prior of a swap, and so about its chance where the pairs seldom have its words.
	unknownChance = 0.1
)

// Chances is how often the author has made each edit, of the times that a pair's neutral side gave the occasion.
// An author who once wrote "assure" for "tell" has set a precedent, but has mostly written "tell".
type Chances struct {
	places map[place]int
	uses   map[use]int
}

// place is a run of neutral words, which may be empty, with the word before it, or the word after, or neither.
type place struct{ before, words, after string }

type use struct {
	place
	wording string
}

func placesOf(words []string, from, to int) [3]place {
	run, before, after := strings.Join(words[from:to], " "), "^", "$"
	if from > 0 {
		before = words[from-1]
	}
	if to < len(words) {
		after = words[to]
	}
	return [3]place{{"", run, ""}, {before, run, ""}, {"", run, after}}
}

// NewChances counts in loose pairs too, since a share bears a few slips.
func NewChances(pairs []schemas.Pair) Chances {
	c := Chances{map[place]int{}, map[use]int{}}
	for _, pair := range pairs {
		neutral, stylized := spelt(pair.Neutral), spelt(pair.Stylized)
		for from := range len(neutral) + 1 {
			for to := from; to <= min(len(neutral), from+longestEdit); to++ {
				for _, p := range placesOf(neutral, from, to) {
					c.places[p]++
				}
			}
		}
		for _, g := range metrics.Gaps(neutral, stylized) {
			for _, p := range placesOf(neutral, g.From, g.To) {
				c.uses[use{p, strings.Join(stylized[g.Start:g.End], " ")}]++
			}
		}
	}
	return c
}

// Least is the chance of a rewrite's least likely edit.
func (c Chances) Least(source, rewrite string) float64 {
	a, b, least := spelt(source), spelt(rewrite), 1.0
	for _, g := range metrics.Gaps(a, b) {
		least = min(least, c.inParts(a, b, g))
	}
	return least
}

// inParts is a gap's chance as one edit, or as two side by side if that is greater.
func (c Chances) inParts(a, b []string, g metrics.Gap) float64 {
	chance := c.whole(a, b, g)
	for i := g.From + 1; i < g.To; i++ {
		for j := g.Start + 1; j < g.End; j++ {
			first, second := g, g
			first.To, first.End, second.From, second.Start = i, j, i, j
			chance = max(chance, min(c.whole(a, b, first), c.whole(a, b, second)))
		}
	}
	return chance
}

// whole is the geometric mean of an edit's shares after the word before it, and before the word after it.
func (c Chances) whole(a, b []string, g metrics.Gap) float64 {
	removed, added := g.To-g.From, g.End-g.Start
	if max(removed, added) > longestEdit {
		return 0
	}
	share := func(p place, prior float64) float64 {
		uses := max(0, float64(c.uses[use{p, strings.Join(b[g.Start:g.End], " ")}])-discount)
		return (uses + priorPlaces*prior) / float64(c.places[p]+priorPlaces)
	}
	places, prior := placesOf(a, g.From, g.To), unknownChance
	if added == 0 || added < removed-1 {
		prior = 0
	}
	anywhere := share(places[0], prior)
	return math.Sqrt(share(places[1], anywhere) * share(places[2], anywhere))
}
