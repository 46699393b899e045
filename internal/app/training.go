package app

import (
	"context"

	"github.com/idiolect/idiolect/internal/pipeline"
	"github.com/idiolect/idiolect/schemas"
)

// These wire the stages from pairs to checkpoints, as pairing.go does those before them.

func (a *App) count(_ context.Context, s *pipeline.Wiring[schemas.Pair, schemas.TrainingRequest]) error {
	s.Handle, s.Batch = a.Train.Scheduler().Count, 1024
	return nil
}

func (a *App) correct(_ context.Context, s *pipeline.Wiring[schemas.Correction, schemas.Pair]) error {
	s.Handle, s.Batch = a.Pairs.Corrected, 256
	return nil
}

// schedule keeps the default of one call at a time, which is what makes each job unique.
func (a *App) schedule(_ context.Context, s *pipeline.Wiring[schemas.TrainingRequest, schemas.Job]) error {
	s.Handle = singly(a.Train.Scheduler().Schedule)
	if a.up { // a command that only trains or forgets pays no teacher
		first := a.Forward.Before(a.Train.Scheduler().Schedule)
		s.Handle, s.Beside = singly(first.Schedule), []func(context.Context){first.Work}
	}
	return nil
}

// A job outlasts any grace period, so it saves its state at once. The trainer has a watch of its own.
func (a *App) finetune(_ context.Context, s *pipeline.Wiring[schemas.Job, schemas.Event]) error {
	s.Handle, s.Drain, s.Patience = singly(a.Train.Finetune), 0, 0
	s.GiveUp = a.Train.GiveUp
	return nil
}
