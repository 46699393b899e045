package inference

import (
	"cmp"
	"context"
	"slices"
)

// beamSearch returns up to width hypotheses for each source, by falling mean log probability. It follows
// transformers' generate() with its defaults: a length penalty of 1 and early_stopping off.
func beamSearch(ctx context.Context, m decoder, sources [][]int64, how Decoding) ([][]Hypothesis, error) {
	// Each beam can end in one way only, so twice the width leaves enough candidates that go on.
	d, err := m.start(ctx, sources, how.Beams, how.top(2*how.Beams))
	if err != nil {
		return nil, err
	}
	defer d.close()
	searches := make([]*search, len(sources))
	for i, source := range sources {
		searches[i] = &search{source: source, width: how.Beams, limit: m.outputLimit(source), eos: m.end(), running: []Hypothesis{{}}}
	}
	for live := slices.Clone(searches); len(live) > 0; {
		if err := d.step(ctx); err != nil {
			return nil, err
		}
		var sentences, rows []int
		var tokens []int64
		beams := len(live[0].running)
		for i, s := range live {
			chosen := s.extend(s.candidates(d, how, i*beams))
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
	results := make([][]Hypothesis, len(sources))
	for i, s := range searches {
		results[i] = s.finished
	}
	return results, nil
}

// search is the beam search of one sentence.
type search struct {
	source       []int64
	width, limit int
	eos          int64
	running      []Hypothesis // scored by total log probability
	finished     []Hypothesis // scored by mean log probability, best first
}

// candidate is a running beam with one more token.
type candidate struct {
	beam           int
	token          int64
	score, logProb float32
}

// candidates ranks the continuations of the running beams, whose rows start at firstRow.
func (s *search) candidates(d batch, how Decoding, firstRow int) []candidate {
	var all []candidate
	for beam, h := range s.running {
		tokens, logProbs, scores := how.next(d, firstRow+beam, s.source, h.Tokens)
		for i, token := range tokens {
			all = append(all, candidate{beam, token, h.Score + scores[i], logProbs[i]})
		}
	}
	slices.SortStableFunc(all, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
	return all
}

// extend takes one step and returns the candidates that go on, or none when the search is over.
func (s *search) extend(ranked []candidate) []candidate {
	length := len(s.running[0].Tokens) + 1
	var chosen []candidate
	var running []Hypothesis
	for rank, c := range ranked {
		parent := s.running[c.beam]
		h := Hypothesis{Tokens: parent.Tokens, LogProbs: append(slices.Clip(parent.LogProbs), c.logProb), Score: c.score, Ended: c.token == s.eos}
		if !h.Ended {
			h.Tokens = append(slices.Clip(h.Tokens), c.token)
		}
		switch {
		case !h.Ended && length < s.limit:
			chosen, running = append(chosen, c), append(running, h)
		case rank < s.width:
			h.Score /= float32(length)
			s.finished = append(s.finished, h)
		}
		if len(running) == s.width {
			break
		}
	}
	slices.SortStableFunc(s.finished, func(a, b Hypothesis) int { return cmp.Compare(b.Score, a.Score) })
	s.finished, s.running = s.finished[:min(len(s.finished), s.width)], running

	if len(running) == 0 {
		return nil
	}
	if len(s.finished) == s.width && running[0].Score/float32(length) <= s.finished[s.width-1].Score {
		return nil
	}
	return chosen
}
