package restyle

import (
	"cmp"
	"context"
	"slices"

	"github.com/idiolect/idiolect/internal/text/prose"
)

// boldnessWeight is what changing all the words is worth at full boldness, beside a mean log probability.
const boldnessWeight = 2

// Choice is a sentence and its candidate rewrites, the best first, with their mean log probabilities.
type Choice struct {
	Source   string
	Texts    []string
	LogProbs []float64
}

func (c *Choice) add(text string, logProb float64) {
	c.Texts, c.LogProbs = append(c.Texts, text), append(c.LogProbs, logProb)
}

// lean weighs each candidate by how much it changes, and orders them again. To a timid search the source itself is a last candidate.
func (c Choice) lean(boldness float64) Choice {
	if boldness == 0 || len(c.Texts) == 0 {
		return c
	} else if boldness < 0 && !slices.Contains(c.Texts, c.Source) {
		c.add(c.Source, slices.Min(c.LogProbs))
	}
	places := make([]int, len(c.Texts))
	for i, text := range c.Texts {
		places[i], c.LogProbs[i] = i, c.LogProbs[i]+boldnessWeight*boldness*prose.Change(c.Source, text)
	}
	slices.SortStableFunc(places, func(a, b int) int { return cmp.Compare(c.LogProbs[b], c.LogProbs[a]) })
	leant := Choice{Source: c.Source}
	for _, place := range places {
		leant.add(c.Texts[place], c.LogProbs[place])
	}
	return leant
}

// rerank moves to the front of each choice the one of its first candidates that the options pick.
func rerank(ctx context.Context, choices []Choice, o Options) error {
	var open []int
	var shortened []Choice
	for i, c := range choices {
		if n := min(o.Candidates, len(c.Texts)); o.Candidates > 1 && n > 0 {
			open, shortened = append(open, i), append(shortened, Choice{c.Source, c.Texts[:n], c.LogProbs[:n]})
		}
	}
	if len(open) == 0 {
		return nil
	}
	best, err := o.Rerank(ctx, shortened)
	for j, place := range best {
		c := &choices[open[j]]
		c.Texts, c.LogProbs = toFront(c.Texts, place), toFront(c.LogProbs, place)
	}
	return err
}

func toFront[T any](items []T, place int) []T {
	return slices.Concat(items[place:place+1], items[:place], items[place+1:])
}
