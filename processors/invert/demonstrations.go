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
func (p *Processor) choose(ctx context.Context, s schemas.Embedded, pool []schemas.Demonstration) ([]schemas.Demonstration, error) {
	if !p.Fixed {
		return p.nearest(ctx, s, pool)
	}
	return Fixed(slices.DeleteFunc(slices.Clone(pool), func(d schemas.Demonstration) bool { return d.SentenceID == s.ID }), p.Demonstrations), nil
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
	if s.Embedder != p.Model { // it comes back without its vector, or the setting has changed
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
	shown = slices.DeleteFunc(shown, func(d schemas.Demonstration) bool { return d.SentenceID == s.ID })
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
		p.indexed = map[string][]schemas.Demonstration{}
	}
	p.indexed[style] = pool
	return nil
}
