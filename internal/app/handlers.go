package app

import (
	"context"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/pipeline"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/schemas"
)

type handler[In, Out any] = func(context.Context, []In) ([]Out, error)

// singly is for a stage whose batches hold one record.
func singly[In, Out any](process func(context.Context, In) ([]Out, error)) handler[In, Out] {
	return func(ctx context.Context, batch []In) ([]Out, error) { return process(ctx, batch[0]) }
}

// withParts gives each style of a batch to the processor that has its language's models.
func withParts[P, In, Out any](a *App, open func(context.Context, schemas.Style) (P, error), process func(P, context.Context, []In) ([]Out, error)) handler[In, Out] {
	return topics.ByLane(func(ctx context.Context, name string, batch []In) ([]Out, error) {
		style, err := a.state.Styles.Get(ctx, name)
		if err != nil {
			return nil, err
		}
		p, err := open(ctx, style)
		if err != nil {
			return nil, fault.OrSetup(err)
		}
		return process(p, ctx, batch)
	})
}

func opening[P any](ctx context.Context, open func(context.Context, schemas.Style) (P, error)) func(schemas.Style) error {
	return func(style schemas.Style) error {
		_, err := open(ctx, style)
		return err
	}
}

// unsettled passes over redelivered sentences that have their outcome, and forgotten ones.
func unsettled[In any](a *App, next handler[In, schemas.Event]) handler[In, schemas.Event] {
	return func(ctx context.Context, batch []In) ([]schemas.Event, error) {
		var open []In
		for _, event := range batch {
			if settled, err := a.state.Ledger.Settled(ctx, topics.SentenceOf(event)); err != nil {
				return nil, err
			} else if !settled {
				open = append(open, event)
			}
		}
		return next(ctx, open)
	}
}

// asksTeacher sets the times of such a stage. It needs none to drain: the teacher sends
// nothing new once told to stop, and sees through what it has sent.
func asksTeacher[In, Out any](a *App, s *pipeline.Wiring[In, Out]) {
	s.Drain, s.Patience, s.Stopped = 0, a.Settings.StallTimeout+a.teacher.LongestWait(), a.teacher.Rest
}
