package app

import (
	"context"
	"sync"

	"github.com/idiolect/idiolect/internal/pipeline"
	"github.com/idiolect/idiolect/internal/state"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/internal/vectors"
	"github.com/idiolect/idiolect/processors/curate"
	"github.com/idiolect/idiolect/processors/filter"
	"github.com/idiolect/idiolect/processors/gate"
	"github.com/idiolect/idiolect/processors/invert"
	"github.com/idiolect/idiolect/schemas"
)

// Each stage's function gives its processor what it needs, and says how the runner is to call it. What a
// stage cannot work without is opened now, for the styles there are, so that a fault shows at start.

// pairsBetweenLooks spaces out the question whether a pool is due for a refresh.
const pairsBetweenLooks = 32

func (a *App) embed(ctx context.Context, s *pipeline.Wiring[schemas.Sentence, schemas.Embedded]) error {
	s.Batch, s.Beside = 256, []func(context.Context){a.spaces.KeepFull, a.Pairs.KeepWhole}
	s.Handle = topics.ByLane(func(ctx context.Context, style string, batch []schemas.Sentence) ([]schemas.Embedded, error) {
		return a.Pairs.Embed(ctx, a.spaces, style, batch)
	})
	return a.state.Styles.Each(func(style schemas.Style) error { return a.spaces.Prepare(ctx, style) })
}

func (a *App) filter(ctx context.Context, s *pipeline.Wiring[schemas.Embedded, schemas.Event]) error {
	p := filter.Processor{Classifiers: a.Server, Threshold: a.Settings.FilterThreshold, SyntheticThreshold: a.Settings.SynthesizeMinStyle}
	matchReference := a.Pairs.Matching(a.spaces, a.Settings.MatchThreshold)
	s.Batch, s.Handle = 256, topics.ByLane(func(ctx context.Context, style string, batch []schemas.Embedded) ([]schemas.Event, error) {
		filtered, err := p.Process(ctx, batch)
		if err != nil {
			return nil, err
		}
		return matchReference(ctx, style, filtered)
	})
	return a.library.Runtime(ctx)
}

func (a *App) curate(ctx context.Context, s *pipeline.Wiring[schemas.Parked, schemas.Event]) error {
	s.Batch = 1024
	s.Handle = unsettled(a, withParts(a, a.curator, (*curate.Processor).Release))
	asksTeacher(a, s)
	return a.state.Styles.Each(opening(ctx, a.curator))
}

func (a *App) refresh(_ context.Context, s *pipeline.Wiring[schemas.Pair, schemas.Event]) error {
	var mu sync.Mutex
	unseen := map[string]int{}
	s.Batch = 4096
	s.Handle = withParts(a, a.curator, func(p *curate.Processor, ctx context.Context, pairs []schemas.Pair) ([]schemas.Event, error) {
		mu.Lock()
		defer mu.Unlock()
		style := pairs[0].Style
		if unseen[style] += len(pairs); unseen[style] < min(pairsBetweenLooks, p.Growth) {
			return nil, nil
		}
		events, err := p.Refresh(ctx, style)
		if err == nil {
			delete(unseen, style)
		}
		return events, err
	})
	asksTeacher(a, s)
	return nil
}

func (a *App) curator(ctx context.Context, style schemas.Style) (*curate.Processor, error) {
	space, err := a.spaces.Open(ctx, style)
	if err != nil {
		return nil, err
	}
	judge, err := a.Gates.Open(ctx, style)
	if err != nil {
		return nil, err
	}
	teacher, err := a.teacher.Open(ctx)
	c := a.Settings
	return &curate.Processor{
		Pools: a.state.Pools, Store: a.spaces.Refilled(space), Embedder: space.Embedder, Teacher: teacher,
		Standing: a.standing, Allow: a.teacher.Allow, Judge: judge.Process,
		Size: c.CurateSize, Sentences: c.CurateSentences, Wait: c.CurateWait, Growth: c.CurateRefresh,
	}, err
}

func (a *App) standing(ctx context.Context, style, id string) (revision int, usable bool, err error) {
	if err := a.state.Ledger.Sync(ctx); err != nil {
		return 0, false, err
	}
	s, err := a.state.Ledger.Find(ctx, style, id)
	return s.Revision, s.Collected && s.Outcome != state.Rejected, err
}

func (a *App) invert(ctx context.Context, s *pipeline.Wiring[schemas.Accepted, schemas.Event]) error {
	teacher, err := a.teacher.Open(ctx)
	if err != nil {
		return err
	}
	inverter := vectors.PerSpace(a.spaces, func(space vectors.Space) *invert.Processor {
		return &invert.Processor{
			Pools: a.state.Pools, Teacher: teacher, Embedder: space.Embedder, Store: space.Store, Model: space.Model,
			Demonstrations: a.Settings.LLMDemonstrations, Fixed: a.Settings.LLMSelection == "fixed", Shared: a.Settings.LLMSelection == "shared",
		}
	})
	s.Concurrency, s.Handle = teacher.Sentences, unsettled(a, withParts(a, inverter, (*invert.Processor).Process))
	asksTeacher(a, s)
	return a.state.Styles.Each(opening(ctx, inverter))
}

func (a *App) gate(ctx context.Context, s *pipeline.Wiring[schemas.Candidate, schemas.Event]) error {
	s.Batch, s.Handle = 128, withParts(a, a.Gates.Open, func(p gate.Processor, ctx context.Context, batch []schemas.Candidate) ([]schemas.Event, error) {
		p.Retry = a.Settings.GateRetry
		return p.Process(ctx, batch)
	})
	return a.state.Styles.Each(opening(ctx, a.Gates.Open))
}
