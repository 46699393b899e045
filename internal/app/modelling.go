package app

import (
	"context"

	"github.com/idiolect/idiolect/processors/accumulate"
	"github.com/idiolect/idiolect/processors/finetune"
	"github.com/idiolect/idiolect/processors/serve"
	"github.com/idiolect/idiolect/schemas"
)

// These wire the stages from pairs to results, as pairing.go does those before them.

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
	p := finetune.Processor{
		Jobs: a.State.Jobs, Pairs: a.State.Pairs, Sentences: a.State.Sentences, Trainer: a.training(), Examiner: a.training(),
		Mix: a.config.Mix(), Candidates: a.config.TrainCandidates, MinPairs: a.config.PromoteMinPairs, Confidence: a.config.PromoteConfidence,
	}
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
