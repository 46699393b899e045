package inference

import (
	"context"
	"slices"
)

// best is the choice of greedy decoding.
func best(_ int, scores []float32) int { return max(0, slices.Index(scores, slices.Max(scores))) }

// stepwise follows one hypothesis for each source. Choose picks among the top next tokens, by their scores.
func stepwise(ctx context.Context, m decoder, sources [][]int64, how Decoding, top int, choose func(source int, scores []float32) int) ([][]Hypothesis, error) {
	d, err := m.start(ctx, sources, 1, how.top(top))
	if err != nil {
		return nil, err
	}
	defer d.close()
	results := make([][]Hypothesis, len(sources))
	live := make([]int, len(sources)) // the source of each row
	for i := range sources {
		results[i], live[i] = make([]Hypothesis, 1), i
	}
	for {
		if err := d.step(ctx); err != nil {
			return nil, err
		}
		var rows []int
		var tokens []int64
		for row, source := range live {
			for h := &results[source][0]; ; {
				likeliest, logProbs, scores := how.next(d, row, sources[source], h.Tokens)
				chosen := choose(source, scores)
				token := likeliest[chosen]
				h.LogProbs = append(h.LogProbs, logProbs[chosen])
				if h.Ended = token == m.end(); h.Ended {
					break
				} else if h.Tokens = append(h.Tokens, token); len(h.Tokens) >= m.outputLimit(sources[source]) || how.lost(sources[source], h.Tokens) {
					break
				} else if !d.guessed(row, token) {
					live[len(rows)] = source
					rows, tokens = append(rows, row), append(tokens, token)
					break
				}
			}
		}
		if live = live[:len(rows)]; len(live) == 0 {
			return results, nil
		}
		d.advance(rows, rows, tokens)
	}
}
