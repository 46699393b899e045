package app

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/refill"
	"github.com/idiolect/idiolect/internal/state"
	"github.com/idiolect/idiolect/internal/text/language"
	"github.com/idiolect/idiolect/processors/curate"
	"github.com/idiolect/idiolect/processors/filter"
	"github.com/idiolect/idiolect/processors/gate"
	"github.com/idiolect/idiolect/processors/invert"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/vectorstore"
)

// Each stage's function gives its processor what it needs, and says how the runner is to call it. What a
// stage cannot work without is opened now, for the styles there are, so that a fault shows at start.

// pairsBetweenLooks spaces out the question whether a pool is due for a refresh.
const pairsBetweenLooks = 32

func (a *App) embed(ctx context.Context, s *wired[schemas.Sentence, schemas.Embedded]) error {
	s.Batch, s.beside = 256, a.keepSpaces
	s.Handle = byStyle(func(ctx context.Context, name string, batch []schemas.Sentence) ([]schemas.Embedded, error) {
		space, err := a.spaceOfNew(ctx, name, batch)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(batch, func(s schemas.Sentence) bool { return s.Retracted }) {
			if err := a.dropReference(ctx, name, space); err != nil {
				return nil, err
			}
		}
		return space.embed(ctx, batch)
	})
	return a.eachStyle(func(style schemas.Style) error {
		space, err := a.space(ctx, style)
		if err != nil {
			return err
		}
		if err := a.keeper(space).Prepare(ctx); !fault.Passes(err) { // a store that is down gets a refill that it may not need
			return err
		}
		return nil
	})
}

func (a *App) filter(ctx context.Context, s *wired[schemas.Embedded, schemas.Event]) error {
	p := filter.Processor{Classifiers: a.classifiers, Threshold: a.config.FilterThreshold, SyntheticThreshold: a.config.SynthesizeMinStyle}
	s.Batch = 256
	match := a.matching()
	s.Handle = byStyle(func(ctx context.Context, style string, batch []schemas.Embedded) ([]schemas.Event, error) {
		events, err := p.Process(ctx, batch)
		if err != nil {
			return nil, err
		}
		return match(ctx, style, events)
	})
	return a.runtime(ctx)
}

func (a *App) curate(ctx context.Context, s *wired[schemas.Parked, schemas.Event]) error {
	s.Batch = 1024
	s.Handle = unsettled(a, withParts(a, a.curator, (*curate.Processor).Release))
	paying(a, s)
	return a.eachStyle(opening(ctx, a.curator))
}

func (a *App) refresh(_ context.Context, s *wired[schemas.Pair, schemas.Event]) error {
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
	paying(a, s)
	return nil
}

func (a *App) curator(ctx context.Context, style schemas.Style) (*curate.Processor, error) {
	space, err := a.space(ctx, style)
	if err != nil {
		return nil, err
	}
	judge, err := a.Gate(ctx, style)
	if err != nil {
		return nil, err
	}
	teacher, err := a.teacher(ctx)
	judge.Retry = false
	c := a.config
	return &curate.Processor{
		Pools: a.State.Pools, Store: whenFull{space.store, a.keeper(space)}, Embedder: space.embedder, Teacher: teacher,
		Standing: a.standing, Allow: a.allowNow, Judge: judge.Process,
		Size: c.CurateSize, Sentences: c.CurateSentences, Wait: c.CurateWait, Growth: c.CurateRefresh,
	}, err
}

func (a *App) standing(ctx context.Context, style, id string) (revision int, usable bool, err error) {
	if err := a.State.Ledger.Sync(ctx); err != nil {
		return 0, false, err
	}
	s, err := a.State.Ledger.Find(ctx, style, id)
	return s.Revision, s.Collected && s.Outcome != state.Rejected, err
}

// whenFull keeps a stage from acting on the part of a style that a refill has reached.
type whenFull struct {
	vectorstore.Store
	keeper refill.Keeper
}

func (w whenFull) Count(ctx context.Context, filter vectorstore.Filter) (int, error) {
	if full, err := w.keeper.Full(ctx); err != nil {
		return 0, err
	} else if !full {
		return 0, fault.Wait(time.Second, "the vector store to be refilled")
	}
	return w.Store.Count(ctx, filter)
}

func (a *App) invert(ctx context.Context, s *wired[schemas.Accepted, schemas.Event]) error {
	teacher, err := a.teacher(ctx)
	if err != nil {
		return err
	}
	inverter := perSpace(a, func(space space) *invert.Processor {
		return &invert.Processor{
			Pools: a.State.Pools, Teacher: teacher, Embedder: space.embedder, Store: space.store, Model: space.model,
			Demonstrations: a.config.LLMDemonstrations, Fixed: a.config.LLMSelection == "fixed", Shared: a.config.LLMSelection == "shared",
		}
	})
	s.Concurrency, s.Handle = teacher.sentences, unsettled(a, withParts(a, inverter, (*invert.Processor).Process))
	paying(a, s)
	s.Patience += a.config.LLMTimeout * time.Duration(teacher.sentences/teacher.concurrency) // a call waits for those ahead of it
	return a.eachStyle(opening(ctx, inverter))
}

// paying is for a stage that asks the teacher. It needs no time to drain: the teacher sends
// nothing new once told to stop, and sees through what it has sent.
func paying[In, Out any](a *App, s *wired[In, Out]) {
	s.Drain, s.Patience = 0, a.config.StallTimeout+2*a.config.LLMTimeout
}

// unsettled passes over redelivered sentences that have their outcome, and forgotten ones.
func unsettled[In any](a *App, next handler[In, schemas.Event]) handler[In, schemas.Event] {
	return func(ctx context.Context, batch []In) ([]schemas.Event, error) {
		var open []In
		for _, event := range batch {
			if settled, err := a.State.Ledger.Settled(ctx, sentenceIn(event)); err != nil {
				return nil, err
			} else if !settled {
				open = append(open, event)
			}
		}
		return next(ctx, open)
	}
}

func (a *App) gate(ctx context.Context, s *wired[schemas.Candidate, schemas.Event]) error {
	s.Handle, s.Batch = withParts(a, a.Gate, gate.Processor.Process), 128
	return a.eachStyle(opening(ctx, a.Gate))
}

// Gate is the gate as the settings make it for a style.
func (a *App) Gate(ctx context.Context, style schemas.Style) (p gate.Processor, err error) {
	c, usual := a.config, language.Of(style.Language)
	p = gate.Processor{
		MinSimilarity: *cmp.Or(c.GateMinSimilarity, &usual.MinSimilarity), MaxLengthRatio: *cmp.Or(c.GateMaxLengthRatio, &usual.MaxLengthRatio),
		MinEntailment: c.GateMinEntailment, MaxContradiction: c.GateMaxContradiction, MaxNegated: c.GateMaxNegated, MinNeutrality: c.GateMinNeutrality,
		Names: c.GateNames, Numbers: c.GateNumbers, Retry: c.GateRetry, Classify: a.classifiers.of(style.Name),
	}
	if p.Embedder, err = a.embedder(ctx, style); err != nil || a.inferenceModel(style) == "" {
		return p, err
	}
	p.Inference, err = a.inference(ctx, style)
	return p, err
}
