package inference

import (
	"context"
	"slices"
)

// draftTokens is how many guesses one decoder call checks. Reading the weights is most of a call, so a few more tokens cost little.
const draftTokens = 4

// speculate is greedy decoding of one source, which it takes as the draft: a rewrite mostly repeats its input.
// Only guesses that the model itself would have made are kept.
func (m *Seq2Seq) speculate(ctx context.Context, source []int64, how Decoding) ([][]Hypothesis, error) {
	d, err := m.encode(ctx, [][]int64{source}, 1)
	if err != nil {
		return nil, err
	}
	var h Hypothesis
	limit := m.outputLimit(source)
	text := source[len(m.DecoderPrefix)-1 : len(source)-1] // without its special tokens
	for certain, cursor := m.DecoderPrefix, 0; ; certain = h.Tokens[len(h.Tokens)-1:] {
		draft := text[cursor:min(len(text), cursor+draftTokens, cursor+limit-len(h.Tokens)-1)]
		d.input.resize(1, len(certain)+len(draft))
		copy(d.input.data, slices.Concat(certain, draft))
		if err := d.step(ctx); err != nil {
			return nil, err
		}
		for i, token := range d.tokenIDs.data[len(certain)-1:] {
			if h.Ended = token == m.EOSID; !h.Ended {
				h.Tokens = append(h.Tokens, token)
			}
			if h.Ended || len(h.Tokens) == limit || how.lost(source, h.Tokens) {
				return [][]Hypothesis{{h}}, nil
			}
			if i == len(draft) || token != draft[i] {
				d.rewind(len(draft) - i)
				cursor = realign(text, cursor+i, token)
				break
			}
		}
	}
}

// realign says where the text goes on once the model has written a token in the place of text[at]: after
// that token, where it comes next or anywhere, and otherwise after the one that it replaced.
func realign(text []int64, at int, token int64) int {
	if i := slices.Index(text[at:], token); i >= 0 {
		return at + i + 1
	}
	for i := at - 1; i >= 0; i-- {
		if text[i] == token {
			return i + 1
		}
	}
	return min(len(text), at+1)
}

// rewind follows a step of one row. It keeps the cache, but for its last tokens.
func (d *seq2seqBatch) rewind(tokens int) {
	had := d.seen * d.model.HeadSize
	d.seen -= tokens
	keep := d.seen * d.model.HeadSize
	d.past, d.present = d.present, d.past
	for _, t := range d.past {
		for head := 1; tokens > 0 && head < d.model.Heads; head++ {
			copy(t.data[head*keep:], t.data[head*had:][:keep])
		}
		t.shape[2], t.data = int64(d.seen), t.data[:d.model.Heads*keep]
	}
}
