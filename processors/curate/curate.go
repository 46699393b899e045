// Package curate keeps each style's pool of demonstrations: it drafts the first, refreshes it as the
// corpus grows, and releases the sentences that were parked for want of a pool or a budget.
package curate

import (
	"context"
	"errors"
	"time"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/vectors/sampling"
	"github.com/idiolect/idiolect/schemas"
)

// Processor is both steps of the curate stage, for the styles of one embedder. A batch is of one style.
type Processor struct {
	Pools interface {
		// Pool returns a style's usable demonstrations, and whether the pool is ready for use.
		Pool(ctx context.Context, style string) ([]schemas.Demonstration, bool, error)
		// Whole returns all of them, with the figures of their latest drafting.
		Whole(ctx context.Context, style string) (schemas.Pool, error)
	}
	Store    sampling.Store
	Embedder interface {
		Embed(ctx context.Context, texts []string) ([][]float32, error)
	}
	Teacher interface {
		Rewrite(ctx context.Context, sentence schemas.Sentence, objection string, shown []schemas.Demonstration) (schemas.Candidate, error)
	}
	// Standing gives a sentence's revision, and whether it is the style's and has not been rejected.
	Standing func(ctx context.Context, style, id string) (revision int, usable bool, err error)
	// Allow fails with fault.ErrBudget while a style may not spend any more.
	Allow func(ctx context.Context, style string) error
	// Judge emits a Pair for each true draft. A bad demonstration would mislead every later request.
	Judge func(ctx context.Context, drafts []schemas.Candidate) ([]schemas.Event, error)

	Size      int           // the most demonstrations to draft
	Sentences int           // a pool is built once a style has this many sentences,
	Wait      time.Duration // or once one of them has waited this long
	Growth    int           // it is refreshed after this many more, and half as many again as it was drafted from; 0 is never
}

// Release emits a Pool if the style lacks one, and then each sentence as Accepted again.
func (p *Processor) Release(ctx context.Context, parked []schemas.Parked) ([]schemas.Event, error) {
	if len(parked) == 0 {
		return nil, nil
	}
	since := parked[0].At
	for _, s := range parked {
		since = min(since, s.At)
	}
	events, err := p.first(ctx, parked[0].Style, time.UnixMilli(since))
	if err != nil {
		return nil, patiently(err)
	}
	for _, s := range parked {
		events = append(events, s.Accepted)
	}
	return events, nil
}

func (p *Processor) first(ctx context.Context, style string, since time.Time) ([]schemas.Event, error) {
	if err := p.Allow(ctx, style); err != nil {
		return nil, err
	}
	if _, ready, err := p.Pools.Pool(ctx, style); ready || err != nil {
		return nil, err
	}
	count, err := sampling.Count(ctx, p.Store, style)
	if err != nil {
		return nil, err
	}
	if count < p.Sentences && time.Since(since) < p.Wait {
		return nil, fault.Wait(250*time.Millisecond, "more sentences of "+style)
	}
	pool, err := p.draft(ctx, style)
	return []schemas.Event{pool}, err
}

// Refresh emits a Pool with new drafts if a style has grown enough since its last.
func (p *Processor) Refresh(ctx context.Context, style string) ([]schemas.Event, error) {
	if _, ready, err := p.Pools.Pool(ctx, style); p.Growth == 0 || !ready || err != nil {
		return nil, err
	}
	last, err := p.Pools.Whole(ctx, style)
	if err != nil {
		return nil, err
	}
	if count, err := sampling.Count(ctx, p.Store, style); err != nil || count < last.Sentences+max(p.Growth, last.Sentences/2) {
		return nil, err
	}
	if err := p.Allow(ctx, style); err != nil {
		return nil, patiently(err)
	}
	pool, err := p.draft(ctx, style)
	return []schemas.Event{pool}, patiently(err)
}

func patiently(err error) error {
	if errors.Is(err, fault.ErrBudget) {
		return fault.Wait(time.Second, "a larger budget")
	}
	return err
}
