package invert

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/vectorstore"
)

// choose never shows a sentence as its own demonstration.
func (p *Processor) choose(ctx context.Context, s schemas.Accepted, pool []schemas.Demonstration) ([]schemas.Demonstration, error) {
	if p.Fixed || p.Shared && s.Objection != "" {
		return Fixed(without(pool, s.ID), p.Demonstrations), nil
	}
	own, err := p.nearest(ctx, s.Embedded, pool)
	if err != nil || !p.Shared || len(own) == 0 {
		return own, err
	}
	shared, err := p.surrounding(ctx, s.Style, own[len(own)-1], pool)
	if err != nil || len(without(shared, s.ID)) < len(shared) {
		return own, err
	}
	return shared, nil
}

func without(demonstrations []schemas.Demonstration, id string) []schemas.Demonstration {
	return slices.DeleteFunc(slices.Clone(demonstrations), func(d schemas.Demonstration) bool { return d.SentenceID == id })
}

// surrounding returns the demonstrations most like one of them, which comes last.
func (p *Processor) surrounding(ctx context.Context, style string, centre schemas.Demonstration, pool []schemas.Demonstration) ([]schemas.Demonstration, error) {
	p.mu.Lock()
	shown := p.around[style][centre.SentenceID]
	current := slices.Equal(p.indexed[style], pool)
	p.mu.Unlock()
	if shown != nil && current {
		return shown, nil
	}
	shown, err := p.nearest(ctx, schemas.Embedded{Sentence: schemas.Sentence{ID: centre.SentenceID, Style: style, Text: centre.Stylized}}, pool)
	if err != nil {
		return nil, err
	}
	shown = append(shown, centre)
	shown = shown[max(0, len(shown)-p.Demonstrations):]
	p.mu.Lock()
	defer p.mu.Unlock()
	if slices.Equal(p.indexed[style], pool) {
		p.around[style][centre.SentenceID] = shown
	}
	return shown, nil
}

// Fixed picks the same n demonstrations for every sentence: approved ones before drafts, and otherwise by their ids, which are hashes.
func Fixed(pool []schemas.Demonstration, n int) []schemas.Demonstration {
	sorted := slices.SortedFunc(slices.Values(pool), func(a, b schemas.Demonstration) int {
		return strings.Compare(a.Status+a.SentenceID, b.Status+b.SentenceID)
	})
	return sorted[:min(n, len(sorted))]
}

// nearest returns the demonstrations most like a sentence, the nearest last.
func (p *Processor) nearest(ctx context.Context, s schemas.Embedded, pool []schemas.Demonstration) ([]schemas.Demonstration, error) {
	if err := p.index(ctx, s.Style, pool); err != nil {
		return nil, err
	}
	vectors := [][]float32{s.Vector}
	if s.Embedder != p.Model || s.Vector == nil { // it comes back without its vector, or the setting has changed
		var err error
		if vectors, err = p.Embedder.Embed(ctx, []string{s.Text}); err != nil {
			return nil, err
		}
	}
	matches, err := p.Store.Search(ctx, vectorstore.Filter{Style: s.Style, Kind: vectorstore.KindDemonstration}, vectors, p.Demonstrations+1)
	if err != nil {
		return nil, err
	}
	var shown []schemas.Demonstration
	for _, match := range matches[0] {
		if i := slices.IndexFunc(pool, func(d schemas.Demonstration) bool { return d.SentenceID == match.ID }); i >= 0 {
			shown = append(shown, pool[i])
		}
	}
	if len(shown) < min(len(pool), p.Demonstrations+1) { // the store has been wiped, or another worker has seen a newer pool
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.indexed, s.Style)
		return nil, fault.Wait(100*time.Millisecond, "the demonstrations to be stored again")
	}
	shown = without(shown, s.ID)
	shown = shown[:min(len(shown), p.Demonstrations)]
	slices.Reverse(shown)
	return shown, nil
}

// index makes the store's demonstrations of a style those of its pool.
func (p *Processor) index(ctx context.Context, style string, pool []schemas.Demonstration) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if slices.Equal(p.indexed[style], pool) {
		return nil
	}
	missing := map[string]string{}
	for _, d := range pool {
		missing[d.SentenceID] = d.Stylized
	}
	var stale, ids, texts []string
	err := p.Store.Scan(ctx, vectorstore.Filter{Style: style, Kind: vectorstore.KindDemonstration}, func(point vectorstore.Point) error {
		if _, wanted := missing[point.ID]; !wanted {
			stale = append(stale, point.ID)
		}
		delete(missing, point.ID)
		return nil
	})
	if err == nil {
		err = p.Store.Delete(ctx, vectorstore.KindDemonstration, stale)
	}
	if err != nil {
		return err
	}
	for id, text := range missing {
		ids, texts = append(ids, id), append(texts, text)
	}
	vectors, err := p.Embedder.Embed(ctx, texts)
	if err != nil {
		return err
	}
	points := make([]vectorstore.Point, len(ids))
	for i, id := range ids {
		points[i] = vectorstore.Point{ID: id, Style: style, Kind: vectorstore.KindDemonstration, Text: texts[i], Vector: vectors[i]}
	}
	if err := p.Store.Upsert(ctx, points); err != nil {
		return err
	}
	if p.indexed == nil {
		p.indexed, p.around = map[string][]schemas.Demonstration{}, map[string]map[string][]schemas.Demonstration{}
	}
	p.indexed[style], p.around[style] = pool, map[string][]schemas.Demonstration{}
	return nil
}
