package app

import (
	"context"
	"time"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/refill"
	"github.com/idiolect/idiolect/processors/accumulate"
	"github.com/idiolect/idiolect/processors/curate"
	"github.com/idiolect/idiolect/processors/embed"
	"github.com/idiolect/idiolect/processors/filter"
	"github.com/idiolect/idiolect/processors/finetune"
	"github.com/idiolect/idiolect/processors/gate"
	"github.com/idiolect/idiolect/processors/invert"
	"github.com/idiolect/idiolect/processors/serve"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/vectorstore"
)

// Each function here gives a processor what it needs, and says how the runner is to call it.
// What a stage cannot work without is opened now, so that a fault shows at start.

func (a *App) embed(ctx context.Context, s *wired[schemas.Sentence, schemas.Embedded]) error {
	keeper, err := a.keeper(ctx)
	if err != nil {
		return err
	}
	s.Handle, s.Batch, s.beside = keeper.Embed, 256, keeper.Run
	if err := keeper.Prepare(ctx); !fault.Passes(err) { // a store that is down gets a refill that it may not need
		return err
	}
	return nil
}

func (a *App) keeper(ctx context.Context) (refill.Keeper, error) {
	embedder, err := a.embedder(ctx)
	if err != nil {
		return refill.Keeper{}, err
	}
	store, err := a.vectors(ctx)
	p := embed.Processor{Model: a.config.EmbedModel, Embedder: embedder, Store: store}
	return refill.Keeper{Kafka: a.Kafka, Store: store, Dimensions: embedder.Dimensions(), Embed: p.Process}, err
}

func (a *App) filter(ctx context.Context, s *wired[schemas.Embedded, schemas.Event]) error {
	s.Handle, s.Batch = filter.Processor{Classifiers: a.classifiers, Threshold: a.config.FilterThreshold}.Process, 256
	return a.runtime(ctx)
}

func (a *App) curate(ctx context.Context, s *wired[schemas.Parked, schemas.Event]) error {
	judge, err := a.judge(ctx)
	if err != nil {
		return err
	}
	keeper, err := a.keeper(ctx)
	if err != nil {
		return err
	}
	teacher, err := a.teacher(ctx)
	p := curate.Processor{
		Pools: a.State.Pools, Store: whenFull{keeper.Store, keeper}, Teacher: teacher, Allow: a.allowNow, Judge: judge.Process,
		Size: a.config.CurateSize, Sentences: a.config.CurateSentences, Wait: a.config.CurateWait,
	}
	s.Batch = 1024
	paying(a, s, p.Process)
	return err
}

// whenFull keeps a pool from being built on the part of a style that a refill has reached.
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
	p := &invert.Processor{Pools: a.State.Pools, Teacher: teacher, Model: a.config.EmbedModel, Demonstrations: a.config.LLMDemonstrations}
	if p.Embedder, err = a.embedder(ctx); err == nil {
		p.Store, err = a.vectors(ctx)
	}
	s.Concurrency = teacher.concurrency
	paying(a, s, p.Process)
	return err
}

// paying sets up a stage that asks the teacher. It passes over redelivered sentences that have their outcome.
// It needs no time to drain: the teacher sends nothing new once told to stop, and sees through what it has sent.
func paying[In any](a *App, s *wired[In, schemas.Event], process func(context.Context, []In) ([]schemas.Event, error)) {
	s.Drain, s.Patience = 0, a.config.StallTimeout+2*a.config.LLMTimeout
	s.Handle = func(ctx context.Context, batch []In) ([]schemas.Event, error) {
		var open []In
		for _, event := range batch {
			if settled, err := a.State.Ledger.Settled(ctx, sentenceIn(event)); err != nil {
				return nil, err
			} else if !settled {
				open = append(open, event)
			}
		}
		return process(ctx, open)
	}
}

func (a *App) gate(ctx context.Context, s *wired[schemas.Candidate, schemas.Event]) error {
	p, err := a.judge(ctx)
	s.Handle, s.Batch = p.Process, 128
	return err
}

func (a *App) judge(ctx context.Context) (gate.Processor, error) {
	embedder, err := a.embedder(ctx)
	return gate.Processor{Embedder: embedder, MinSimilarity: a.config.GateMinSimilarity, MaxLengthRatio: a.config.GateMaxLengthRatio}, err
}

func (a *App) count(_ context.Context, s *wired[schemas.Pair, schemas.TrainingRequest]) error {
	s.Handle, s.Batch = a.accumulator().Count, 1024
	return nil
}

// schedule keeps the default of one call at a time, which is what makes each job unique.
func (a *App) schedule(_ context.Context, s *wired[schemas.TrainingRequest, schemas.Job]) error {
	s.Handle = singly(a.accumulator().Schedule)
	return nil
}

func (a *App) accumulator() accumulate.Processor {
	return accumulate.Processor{Styles: a.State.Styles, Pairs: a.State.Pairs, Jobs: a.State.Jobs}
}

func (a *App) finetune(_ context.Context, s *wired[schemas.Job, schemas.Event]) error {
	p := finetune.Processor{Jobs: a.State.Jobs, Pairs: a.State.Pairs, Trainer: a.training()}
	s.Handle = singly(func(ctx context.Context, job schemas.Job) ([]schemas.Event, error) {
		events, err := p.Process(ctx, job)
		if err == nil {
			a.notifyEndings(ctx, events)
		}
		return events, err
	})
	// A job outlasts any grace period, so it saves its state at once. The trainer has a watch of its own.
	s.Drain, s.Patience = 0, 0
	return nil
}

func (a *App) serve(ctx context.Context, s *wired[schemas.TransferRequest, schemas.TransferResult]) error {
	s.Handle, s.Batch = a.Transfer, 32
	return a.runtime(ctx)
}

// Transfer restyles text in this process, as the serve stage does.
func (a *App) Transfer(ctx context.Context, requests []schemas.TransferRequest) ([]schemas.TransferResult, error) {
	return serve.Processor{Generators: a.generators}.Process(ctx, requests)
}

// singly is for a stage whose batches hold one record.
func singly[In, Out any](process func(context.Context, In) ([]Out, error)) func(context.Context, []In) ([]Out, error) {
	return func(ctx context.Context, batch []In) ([]Out, error) { return process(ctx, batch[0]) }
}
