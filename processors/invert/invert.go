// Package invert has the teacher rewrite each sentence as neutral text, guided by the nearest demonstrations.
package invert

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/vectorstore"
)

// Processor is the invert stage. Do not copy it after first use.
type Processor struct {
	Pools interface {
		// Pool returns a style's demonstrations, and whether the pool is ready for use.
		Pool(ctx context.Context, style string) ([]schemas.Demonstration, bool, error)
	}
	Embedder interface {
		Embed(ctx context.Context, texts []string) ([][]float32, error)
	}
	Store interface {
		Upsert(ctx context.Context, points []vectorstore.Point) error
		Search(ctx context.Context, filter vectorstore.Filter, vectors [][]float32, limit int) ([][]vectorstore.Match, error)
	}
	Teacher interface {
		// Rewrite pays for a sentence's revision once, however often it is called.
		Rewrite(ctx context.Context, sentence schemas.Sentence, shown []schemas.Demonstration) (schemas.Candidate, error)
	}
	Model          string // the embedder's name
	Demonstrations int    // how many to show

	mu      sync.Mutex
	indexed map[string]int // by style, the size of the pool when it was last put in the store
}

// Process emits a Candidate for each sentence, or parks it while its style has no pool or no budget.
func (p *Processor) Process(ctx context.Context, sentences []schemas.Accepted) ([]schemas.Event, error) {
	var events []schemas.Event
	for _, s := range sentences {
		pool, ready, err := p.Pools.Pool(ctx, s.Style)
		if err != nil {
			return nil, err
		}
		if !ready {
			events = append(events, schemas.Parked{Accepted: s, Reason: "no_pool", At: time.Now().UnixMilli()})
			continue
		}
		shown, err := p.nearest(ctx, s.Embedded, pool)
		if err != nil {
			return nil, err
		}
		candidate, err := p.Teacher.Rewrite(ctx, s.Sentence, shown)
		if errors.Is(err, fault.ErrBudget) {
			s.Embedder, s.Vector = "", nil // most of a record's size, and a backlog may be parked many times
			events = append(events, schemas.Parked{Accepted: s, Reason: "budget", At: time.Now().UnixMilli()})
			continue
		} else if err != nil {
			return nil, err
		}
		candidate.StyleScore = s.StyleScore
		events = append(events, candidate)
	}
	return events, nil
}

// nearest returns the demonstrations most like a sentence, the nearest last, and never the sentence itself.
func (p *Processor) nearest(ctx context.Context, s schemas.Embedded, pool []schemas.Demonstration) ([]schemas.Demonstration, error) {
	if err := p.index(ctx, s.Style, pool); err != nil {
		return nil, err
	}
	vectors := [][]float32{s.Vector}
	if s.Embedder != p.Model { // it was parked without its vector, or the setting has changed
		var err error
		if vectors, err = p.Embedder.Embed(ctx, []string{s.Text}); err != nil {
			return nil, err
		}
	}
	filter := vectorstore.Filter{Style: s.Style, Kind: vectorstore.KindDemonstration}
	matches, err := p.Store.Search(ctx, filter, vectors, p.Demonstrations+1)
	if err != nil {
		return nil, err
	}
	if len(matches[0]) < min(len(pool), p.Demonstrations+1) { // the store has been wiped
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.indexed, s.Style)
		return nil, fault.Wait(100*time.Millisecond, "the demonstrations to be stored again")
	}
	var shown []schemas.Demonstration
	for _, match := range matches[0] {
		i := slices.IndexFunc(pool, func(d schemas.Demonstration) bool { return d.SentenceID == match.ID })
		if i >= 0 && match.ID != s.ID && len(shown) < p.Demonstrations {
			shown = append(shown, pool[i])
		}
	}
	slices.Reverse(shown)
	return shown, nil
}

// index puts a pool's stylized sides in the store. A pool only grows, so its size tells whether that is done.
func (p *Processor) index(ctx context.Context, style string, pool []schemas.Demonstration) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.indexed[style] >= len(pool) {
		return nil
	}
	texts := make([]string, len(pool))
	for i, d := range pool {
		texts[i] = d.Stylized
	}
	vectors, err := p.Embedder.Embed(ctx, texts)
	if err != nil {
		return err
	}
	points := make([]vectorstore.Point, len(pool))
	for i, d := range pool {
		points[i] = vectorstore.Point{ID: d.SentenceID, Style: style, Kind: vectorstore.KindDemonstration, Text: d.Stylized, Vector: vectors[i]}
	}
	if err := p.Store.Upsert(ctx, points); err != nil {
		return err
	}
	if p.indexed == nil {
		p.indexed = map[string]int{}
	}
	p.indexed[style] = len(pool)
	return nil
}
