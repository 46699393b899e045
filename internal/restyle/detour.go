package restyle

import (
	"cmp"
	"context"
	"slices"

	"github.com/idiolect/idiolect/internal/inference"
	"github.com/idiolect/idiolect/internal/meaning"
	"github.com/idiolect/idiolect/internal/text/prose"
)

// In nats. Readers find a tenth or more of the detours beyond the first three limits faulty, and about one in fifty within them.
const (
	respeltDoubt = 6.5 // the most that is allowed to one that only respells
	plainDoubt   = 1.5 // and to another, beside the log odds of its first token
	mostDoubt    = 3.5 // with those
	sureDoubt    = 2   // within which it is also taken together with others, as is any respelling
	leastVoice   = 0.5 // the rise in log odds that it must bring
	voiceWorth   = 2   // in their order
)

// Detours changes each sentence in a place or two. Most that a free search gets wrong, or just copies, have a small change that is both true and the author's.
func (a adapter) Detours(ctx context.Context, texts []string, search Search) ([][]Candidate, error) {
	tours, sources, guides := make([]*tour, len(texts)), make([][]int64, len(texts)), make([]inference.Guide, len(texts))
	for i, text := range texts {
		tours[i] = &tour{codec: a.codec, odds: a.odds(search.Style), source: append(a.tokenizer.EncodePlain(" "+text), a.EOSID)}
		sources[i], guides[i] = a.source(search.Style, text), tours[i].guide
	}
	if err := a.model.Walk(ctx, sources, guides); err != nil {
		return nil, err
	}
	candidates := make([][]Candidate, len(texts))
	for i, t := range tours {
		candidates[i] = t.candidates()
	}
	return candidates, nil
}

// candidates has each detour that the adapter doubts little and that brings some voice, the best first. Before them comes the best with all the sure ones.
func (t *tour) candidates() (candidates []Candidate) {
	type rated struct {
		detour
		Candidate
		sure bool
	}
	var found []rated
	copied := t.taking()
	source, ownVoice := t.text(copied), authorlike(t.odds, copied.Tokens)
	for _, d := range t.detours {
		if d.to == 0 {
			continue
		}
		h, doubt := t.taking(d), -sum(d.logProbs)
		text, voice := t.text(h), min(mostOdds, authorlike(t.odds, h.Tokens)-ownVoice)
		allowed, respelt := min(mostDoubt, plainDoubt+authorlike(t.odds, d.tokens[:1])), meaning.Respelt(source, text)
		if respelt {
			allowed = respeltDoubt
		}
		if text != "" && !prose.Same(source, text) && doubt <= allowed && voice >= leastVoice && !meaning.AddsParticle(source, text) {
			score := float64(allowed-doubt+voiceWorth*voice) / float64(len(t.source))
			found = append(found, rated{d, Candidate{text, score}, respelt || doubt <= sureDoubt})
		}
	}
	slices.SortStableFunc(found, func(a, b rated) int { return cmp.Compare(b.Score, a.Score) })
	var together []detour
	for i, r := range found {
		candidates = append(candidates, r.Candidate)
		if i == 0 || r.sure && !slices.ContainsFunc(together, func(d detour) bool { return d.from < r.to && r.from < d.to }) {
			together = append(together, r.detour)
		}
	}
	if len(together) > 1 {
		candidates = slices.Insert(candidates, 0, Candidate{t.text(t.taking(together...)), candidates[0].Score})
	}
	return candidates
}
