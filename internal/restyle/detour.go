package restyle

import (
	"cmp"
	"context"
	"slices"

	"github.com/idiolect/idiolect/internal/inference"
	"github.com/idiolect/idiolect/internal/meaning"
)

// In nats. A detour's trust is its log probability, and more if it only respells. Its voice is the rise in log odds that it brings.
const (
	respeltTrust = 4
	leastTrust   = -3.5 // less riskWorth for each nat of voice
	sureTrust    = -2   // at which it is also taken together with others
	leastVoice   = 0.5
	riskWorth    = 0.5
	voiceWorth   = 2 // in their order
)

// Retry changes each sentence in a place or two. Most that a free search gets wrong, or just copies, have a small change that is both true and the author's.
func (a adapter) Retry(ctx context.Context, texts []string, search Search) ([][]Candidate, error) {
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

// candidates has each detour that can be trusted and brings some voice, the best first. Before them comes the best with all the sure ones.
func (t *tour) candidates() (candidates []Candidate) {
	type rated struct {
		detour
		Candidate
		trust float32
	}
	var found []rated
	source := t.taking()
	for _, d := range t.detours {
		if d.to == 0 {
			continue
		}
		h := t.taking(d)
		text, trust, voice := t.text(h), sum(d.logProbs), min(mostOdds, authorlike(t.odds, h.Tokens)-authorlike(t.odds, source.Tokens))
		if meaning.Respelt(t.text(source), text) {
			trust += respeltTrust
		}
		if text != "" && voice >= leastVoice && trust+riskWorth*voice >= leastTrust && !meaning.AddsParticle(t.text(source), text) {
			found = append(found, rated{d, Candidate{text, float64(trust+voiceWorth*voice) / float64(len(t.source))}, trust})
		}
	}
	slices.SortStableFunc(found, func(a, b rated) int { return cmp.Compare(b.Score, a.Score) })
	var together []detour
	for i, r := range found {
		candidates = append(candidates, r.Candidate)
		if i == 0 || r.trust >= sureTrust && !slices.ContainsFunc(together, func(d detour) bool { return d.from < r.to && r.from < d.to }) {
			together = append(together, r.detour)
		}
	}
	if len(together) > 1 {
		candidates = slices.Insert(candidates, 0, Candidate{t.text(t.taking(together...)), candidates[0].Score})
	}
	return slices.DeleteFunc(candidates, func(c Candidate) bool { return meaning.MixesAddress(c.Text) })
}
