package inference

import (
	"cmp"
	"context"
	"slices"
)

// beamSearch returns up to width hypotheses for each source, by falling mean log probability. It follows
// transformers' generate() with its defaults: a length penalty of 1 and early_stopping off.
func (m *seq2seq) beamSearch(ctx context.Context, sources [][]int64, width int) ([][]hypothesis, error) {
	// Each beam can end in one way only, so twice the width leaves enough candidates that go on.
	d, err := m.encode(ctx, sources, 2*width)
	if err != nil {
		return nil, err
	}
	searches := make([]*search, len(sources))
	for i, source := range sources {
		searches[i] = &search{width: width, limit: m.outputLimit(source), eos: m.EOSID, running: []hypothesis{{}}}
	}
	for live := slices.Clone(searches); len(live) > 0; {
		if err := d.step(ctx); err != nil {
			return nil, err
		}
		var sentences, rows []int
		var tokens []int64
		beams := len(live[0].running)
		for i, s := range live {
			chosen := s.extend(s.candidates(d, i*beams))
			if len(chosen) == 0 {
				continue
			}
			live[len(sentences)] = s
			sentences = append(sentences, i)
			for _, c := range chosen {
				rows, tokens = append(rows, i*beams+c.beam), append(tokens, c.token)
			}
		}
		live = live[:len(sentences)]
		d.advance(sentences, rows, tokens)
	}
	results := make([][]hypothesis, len(sources))
	for i, s := range searches {
		results[i] = s.finished
	}
	return results, nil
}

// search is the beam search of one sentence.
type search struct {
	width, limit int
	eos          int64
	running      []hypothesis // scored by total log probability
	finished     []hypothesis // scored by mean log probability, best first
}

// candidate is a running beam with one more token.
type candidate struct {
	beam  int
	token int64
	score float32
}

// candidates ranks the continuations of the running beams, whose rows start at firstRow.
func (s *search) candidates(d *decoding, firstRow int) []candidate {
	var all []candidate
	for beam, h := range s.running {
		tokens, logProbs := d.next(firstRow + beam)
		for i, token := range tokens {
			all = append(all, candidate{beam, token, h.score + logProbs[i]})
		}
	}
	slices.SortStableFunc(all, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
	return all
}

// extend takes one step and returns the candidates that go on, or none when the search is over.
func (s *search) extend(ranked []candidate) []candidate {
	length := len(s.running[0].tokens) + 1
	var chosen []candidate
	var running []hypothesis
	for rank, c := range ranked {
		h := hypothesis{tokens: s.running[c.beam].tokens, score: c.score, ended: c.token == s.eos}
		if !h.ended {
			h.tokens = append(slices.Clip(h.tokens), c.token)
		}
		switch {
		case !h.ended && length < s.limit:
			chosen, running = append(chosen, c), append(running, h)
		case rank < s.width:
			h.score /= float32(length)
			s.finished = append(s.finished, h)
		}
		if len(running) == s.width {
			break
		}
	}
	slices.SortStableFunc(s.finished, func(a, b hypothesis) int { return cmp.Compare(b.score, a.score) })
	s.finished, s.running = s.finished[:min(len(s.finished), s.width)], running

	if len(running) == 0 {
		return nil
	}
	if len(s.finished) == s.width && running[0].score/float32(length) <= s.finished[s.width-1].score {
		return nil
	}
	return chosen
}
