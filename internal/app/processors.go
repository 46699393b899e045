package app

import (
	"context"

	"github.com/idiolect/idiolect/processors/accumulate"
	"github.com/idiolect/idiolect/processors/curate"
	"github.com/idiolect/idiolect/processors/embed"
	"github.com/idiolect/idiolect/processors/filter"
	"github.com/idiolect/idiolect/processors/finetune"
	"github.com/idiolect/idiolect/processors/gate"
	"github.com/idiolect/idiolect/processors/invert"
	"github.com/idiolect/idiolect/processors/serve"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
)

// Each function here gives a processor what it needs, and says how the runner is to call it.
// What a stage cannot work without is opened now, so that a fault shows at start.

func (a *App) embed(ctx context.Context, s *streams.Stage[schemas.Sentence, schemas.Embedded]) (err error) {
	p := embed.Processor{Model: a.config.EmbedModel}
	if p.Embedder, err = a.embedder(ctx); err == nil {
		p.Store, err = a.vectors(ctx)
	}
	s.Handle, s.Batch = p.Process, 256
	return err
}

func (a *App) filter(ctx context.Context, s *streams.Stage[schemas.Embedded, schemas.Event]) error {
	s.Handle, s.Batch = filter.Processor{Classifiers: a.classifiers, Threshold: a.config.FilterThreshold}.Process, 256
	return a.runtime(ctx)
}

func (a *App) curate(ctx context.Context, s *streams.Stage[schemas.Parked, schemas.Event]) error {
	judge, err := a.judge(ctx)
	if err != nil {
		return err
	}
	p := curate.Processor{
		Pools: a.State.Pools, Teacher: a.teacher(), Judge: judge.Process,
		Size: a.config.CurateSize, Sentences: a.config.CurateSentences, Wait: a.config.CurateWait,
	}
	p.Store, err = a.vectors(ctx)
	s.Handle, s.Batch = p.Process, 1024
	return err
}

func (a *App) invert(ctx context.Context, s *streams.Stage[schemas.Accepted, schemas.Event]) (err error) {
	p := &invert.Processor{Pools: a.State.Pools, Teacher: a.teacher(), Model: a.config.EmbedModel, Demonstrations: a.config.LLMDemonstrations}
	if p.Embedder, err = a.embedder(ctx); err == nil {
		p.Store, err = a.vectors(ctx)
	}
	s.Handle, s.Concurrency = p.Process, a.teacher().concurrency
	return err
}

func (a *App) gate(ctx context.Context, s *streams.Stage[schemas.Candidate, schemas.Event]) error {
	p, err := a.judge(ctx)
	s.Handle, s.Batch = p.Process, 128
	return err
}

func (a *App) judge(ctx context.Context) (gate.Processor, error) {
	embedder, err := a.embedder(ctx)
	return gate.Processor{Embedder: embedder, MinSimilarity: a.config.GateMinSimilarity, MaxLengthRatio: a.config.GateMaxLengthRatio}, err
}

func (a *App) count(_ context.Context, s *streams.Stage[schemas.Pair, schemas.TrainingRequest]) error {
	s.Handle, s.Batch = a.accumulator().Count, 1024
	return nil
}

// schedule keeps the default of one call at a time, which is what makes each job unique.
func (a *App) schedule(_ context.Context, s *streams.Stage[schemas.TrainingRequest, schemas.Job]) error {
	s.Handle = singly(a.accumulator().Schedule)
	return nil
}

func (a *App) accumulator() accumulate.Processor {
	return accumulate.Processor{Styles: a.State.Styles, Pairs: a.State.Pairs, Jobs: a.State.Jobs}
}

func (a *App) finetune(_ context.Context, s *streams.Stage[schemas.Job, schemas.Event]) error {
	p := finetune.Processor{Jobs: a.State.Jobs, Pairs: a.State.Pairs, Trainer: a.training()}
	s.Handle = singly(func(ctx context.Context, job schemas.Job) ([]schemas.Event, error) {
		events, err := p.Process(ctx, job)
		if err == nil {
			a.notifyEndings(ctx, events)
		}
		return events, err
	})
	s.Drain = 0 // a job outlasts any grace period, so it saves its state at once
	return nil
}

func (a *App) serve(ctx context.Context, s *streams.Stage[schemas.TransferRequest, schemas.TransferResult]) error {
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
