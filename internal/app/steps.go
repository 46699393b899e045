package app

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/idiolect/idiolect/streams"
)

// step is one consumer group. A stage with two steps names the second "stage.step".
type step struct {
	name    string
	prepare func(context.Context, *App) (run func(context.Context, *streams.Client) error, err error)
}

func stage[In, Out any](
	name string, in streams.Topic[In], wire func(*App, context.Context, *streams.Stage[In, Out]) error, out ...streams.AnyTopic,
) step {
	return step{name, func(ctx context.Context, a *App) (func(context.Context, *streams.Client) error, error) {
		s := streams.Stage[In, Out]{
			Name: name, In: in, Out: out, Drain: a.config.ShutdownTimeout,
			Dead:   func(ctx context.Context, failure streams.Failure) error { return a.bury(ctx, name, failure) },
			Paused: func(ctx context.Context, cause error) { a.notifyPause(ctx, name, cause) },
		}
		err := wire(a, ctx, &s)
		return s.Run, err
	}}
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
