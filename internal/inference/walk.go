package inference

import "context"

// Guide leads an adapter through the outputs of one source, which share its attention cache. It is given the likeliest tokens after the output
// so far, which it must not keep. It answers with how many of that output's tokens stay, and the one that follows them.
type Guide func(Next) (kept int, token int64, done bool)

// retreating is a batch whose rows can take tokens back.
type retreating interface {
	batch
	// retreat leaves a row only so many of its output's tokens, before advance.
	retreat(row, kept int)
}

// walk ends a row early only at the output's limit.
func walk(ctx context.Context, m decoder, sources [][]int64, guides []Guide) error {
	started, err := m.start(ctx, sources, 1, biasedTokens)
	if err != nil {
		return err
	}
	defer started.close()
	type walker struct {
		guide          Guide
		written, limit int
	}
	d, live := started.(retreating), make([]walker, len(sources))
	for i, source := range sources {
		live[i] = walker{guide: guides[i], limit: m.outputLimit(source)}
	}
	for {
		if err := d.step(ctx); err != nil {
			return err
		}
		var rows []int
		var tokens []int64
		for row, w := range live {
			for {
				likeliest, logProbs := d.next(row)
				kept, token, done := w.guide(Next{likeliest, logProbs})
				if done || kept >= w.limit {
					break
				}
				back := kept < w.written
				if w.written = kept + 1; back {
					d.retreat(row, kept)
				} else if d.guessed(row, token) {
					continue
				}
				live[len(rows)] = w
				rows, tokens = append(rows, row), append(tokens, token)
				break
			}
		}
		if live = live[:len(rows)]; len(live) == 0 {
			return nil
		}
		d.advance(rows, rows, tokens)
	}
}
