package inference

import "context"

// greedy takes the likeliest token at each step, and returns one hypothesis for each source.
func (m *seq2seq) greedy(ctx context.Context, sources [][]int64, lost hopeless) ([][]hypothesis, error) {
	return m.stepwise(ctx, sources, 1, lost, func(int, []float32) int { return 0 })
}

// stepwise follows one hypothesis for each source. Choose picks among the top next tokens, by their log probabilities.
func (m *seq2seq) stepwise(ctx context.Context, sources [][]int64, top int, lost hopeless, choose func(source int, logProbs []float32) int) ([][]hypothesis, error) {
	d, err := m.encode(ctx, sources, top)
	if err != nil {
		return nil, err
	}
	results := make([][]hypothesis, len(sources))
	live := make([]int, len(sources)) // the source of each row
	for i := range sources {
		results[i], live[i] = make([]hypothesis, 1), i
	}
	for {
		if err := d.step(ctx); err != nil {
			return nil, err
		}
		var rows []int
		var tokens []int64
		for row, source := range live {
			h := &results[source][0]
			best, logProbs := d.next(row)
			token := best[choose(source, logProbs)]
			if h.ended = token == m.EOSID; h.ended {
				continue
			}
			if h.tokens = append(h.tokens, token); len(h.tokens) < m.outputLimit(sources[source]) && !lost(sources[source], h.tokens) {
				live[len(rows)] = source
				rows, tokens = append(rows, row), append(tokens, token)
			}
		}
		if live = live[:len(rows)]; len(live) == 0 {
			return results, nil
		}
		d.advance(rows, rows, tokens)
	}
}
