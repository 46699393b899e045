package app

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
)

// step is one consumer group. A stage with two steps names the second "stage.step".
type step struct {
	name, topic string
	consumed    func(context.Context, *streams.Client, string) (done, lag int64, err error)
	prepare     func(context.Context, *App) (run func(context.Context, *streams.Client) error, err error)
}

// wired is a stage with its processor, and anything that must run beside it.
type wired[In, Out any] struct {
	streams.Stage[In, Out]
	beside func(context.Context)
}

func stage[In, Out any](
	name string, in streams.Topic[In], wire func(*App, context.Context, *wired[In, Out]) error, out ...streams.AnyTopic,
) step {
	return step{name, in.Name, in.Consumed, func(ctx context.Context, a *App) (func(context.Context, *streams.Client) error, error) {
		s := wired[In, Out]{beside: func(context.Context) {}}
		s.Stage = streams.Stage[In, Out]{
			Name: name, In: in, Out: out, Drain: a.config.ShutdownTimeout, Patience: a.config.StallTimeout,
			Lane:   func(event In) string { return styleOf(event) },
			Dead:   func(ctx context.Context, failure streams.Failure) error { return a.bury(ctx, name, failure) },
			Paused: func(ctx context.Context, cause error) { a.notifyPause(ctx, name, cause) },
		}
		err := wire(a, ctx, &s)
		return func(ctx context.Context, client *streams.Client) error {
			ctx, cancel := context.WithCancel(ctx)
			var beside sync.WaitGroup
			defer beside.Wait()
			defer cancel()
			beside.Go(func() { s.beside(ctx) })
			return s.Run(ctx, client)
		}, err
	}}
}

// styleOf gives each style a lane of its own in every stage.
func styleOf(event any) string {
	switch e := event.(type) {
	case schemas.Pair:
		return e.Style
	case schemas.TransferRequest:
		return e.Style
	case schemas.SynthesisRequest:
		return e.Style
	case schemas.Synthesis:
		return e.Style
	case schemas.TrainingRequest:
		return e.Model
	case schemas.Job:
		return e.Model
	}
	return sentenceIn(event).Style
}

func stageOf(step string) string {
	name, _, _ := strings.Cut(step, ".")
	return name
}

// Stages lists the stages in the order of the stream.
func Stages() (names []string) {
	for _, step := range topology {
		names = append(names, stageOf(step.name))
	}
	return slices.Compact(names)
}

// CheckStages reports a name that is no stage's.
func CheckStages(names []string) error {
	for _, name := range names {
		if !slices.Contains(Stages(), name) {
			return fmt.Errorf("there is no stage %q: choose from %s", name, strings.Join(Stages(), ", "))
		}
	}
	return nil
}

func stepsOf(stages []string) []step {
	return slices.DeleteFunc(slices.Clone(topology), func(s step) bool { return !slices.Contains(stages, stageOf(s.name)) })
}
