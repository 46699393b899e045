package app

import (
	"context"

	"github.com/idiolect/idiolect/internal/pipeline"
	"github.com/idiolect/idiolect/internal/pipeline/bound"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/schemas"
)

// These wire the steps that other programs talk to.

func (a *App) serve(ctx context.Context, s *pipeline.Wiring[topics.Request, schemas.TransferResult]) error {
	s.Answer(func(r topics.Request) (string, string) { return r.Style, r.Text }, func(r schemas.TransferResult) schemas.TransferResult { return r }, a.Server.Answer)
	return a.library.Runtime(ctx)
}

func (a *App) serveBound(b *bound.Binding) func(context.Context, *pipeline.Wiring[bound.Record, bound.Result]) error {
	return func(ctx context.Context, s *pipeline.Wiring[bound.Record, bound.Result]) error {
		b.Wire(s, a.Server.Transfer)
		if err := b.Begin(ctx, a.Kafka, s.Name); err != nil {
			return err
		}
		return a.library.Runtime(ctx)
	}
}

func (a *App) takeIn(b *bound.Binding) func(context.Context, *pipeline.Wiring[bound.Record, schemas.Event]) error {
	return func(ctx context.Context, s *pipeline.Wiring[bound.Record, schemas.Event]) error {
		s.Batch, s.Lane = 256, func(r bound.Record) string { return r.Style }
		s.Handle = func(ctx context.Context, batch []bound.Record) ([]schemas.Event, error) {
			rows, err := b.Sentences(batch)
			if err == nil && len(rows) > 0 {
				_, err = a.Pairs.Ingest(ctx, batch[0].Style, rows)
			}
			return nil, err
		}
		return b.Begin(ctx, a.Kafka, s.Name)
	}
}
