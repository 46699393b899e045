package app

import (
	"context"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/schemas"
)

type handler[In, Out any] = func(context.Context, []In) ([]Out, error)

// singly is for a stage whose batches hold one record.
func singly[In, Out any](process func(context.Context, In) ([]Out, error)) handler[In, Out] {
	return func(ctx context.Context, batch []In) ([]Out, error) { return process(ctx, batch[0]) }
}

// byStyle divides a batch. Lanes keep styles apart as a rule, but past a number they share one.
func byStyle[In, Out any](process func(ctx context.Context, style string, batch []In) ([]Out, error)) handler[In, Out] {
	return func(ctx context.Context, batch []In) (events []Out, _ error) {
		groups := map[string][]In{}
		for _, event := range batch {
			groups[styleOf(event)] = append(groups[styleOf(event)], event)
		}
		for style, group := range groups {
			out, err := process(ctx, style, group)
			if err != nil {
				return nil, err
			}
			events = append(events, out...)
		}
		return events, nil
	}
}

// withParts gives each style of a batch to the processor that has its language's models.
func withParts[P, In, Out any](a *App, open func(context.Context, schemas.Style) (P, error), process func(P, context.Context, []In) ([]Out, error)) handler[In, Out] {
	return byStyle(func(ctx context.Context, name string, batch []In) ([]Out, error) {
		style, err := a.style(ctx, name)
		if err != nil {
			return nil, err
		}
		p, err := open(ctx, style)
		if err != nil {
			return nil, notTheRecords(err)
		}
		return process(p, ctx, batch)
	})
}

// notTheRecords makes a model that cannot be had pause its stage, and dead-letter nothing.
func notTheRecords(err error) error {
	if err == nil || fault.Passes(err) {
		return err
	}
	return fault.Setup(err)
}

func opening[P any](ctx context.Context, open func(context.Context, schemas.Style) (P, error)) func(schemas.Style) error {
	return func(style schemas.Style) error {
		_, err := open(ctx, style)
		return err
	}
}
