package pipeline

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/streams"
)

// Topology is the stream's steps, by what they are for. A command that waits runs those that it needs.
type Topology struct {
	Intake    []Step // take sentences from other programs' topics
	Pairing   []Step // give each sentence its outcome
	Training  []Step // turn pairs into a checkpoint
	Synthesis []Step // write new sentences
	Serving   []Step
}

// Step is one consumer group. A stage with two steps names the second "stage.step".
type Step struct {
	name, topic string
	consumed    func(context.Context, *streams.Client, string) (done, lag int64, err error)
	prepare     func(context.Context, *Pipeline) (wired, error)
}

// wired is a step that is ready to work.
type wired struct {
	run   func(context.Context) error
	retry func(context.Context, *streams.Client, streams.Record) error
}

// Wiring is a step as its owner fills it in: the runner's stage, which lacks only its handler, and what goes with that.
type Wiring[In, Out any] struct {
	streams.Stage[In, Out]
	Beside  []func(context.Context) // run for as long as the step does
	Stopped func()                  // is called once it has drained
	// GiveUp, if set, settles what waits on an event that is about to be dead-lettered.
	GiveUp func(ctx context.Context, event In, cause error) error
}

// Stage declares a step. Wire is called when a process is about to run it.
func Stage[In, Out any](name string, in streams.Topic[In], wire func(context.Context, *Wiring[In, Out]) error, out ...streams.AnyTopic) Step {
	return Step{name, in.Name, in.Consumed, func(ctx context.Context, p *Pipeline) (wired, error) {
		w := Wiring[In, Out]{Stopped: func() {}, Stage: streams.Stage[In, Out]{
			Name: name, In: in, Out: out, Drain: p.Grace, Patience: p.Patience,
			Lane:   func(event In) string { return topics.LaneOf(event) },
			Paused: func(ctx context.Context, cause error) { p.announcePause(ctx, name, cause) },
		}}
		w.Dead = func(ctx context.Context, failure streams.Failure) error {
			if event, ok := failure.Event.(In); ok && w.GiveUp != nil {
				if err := w.GiveUp(ctx, event, failure.Cause); err != nil {
					return err
				}
			}
			return p.bury(ctx, name, failure)
		}
		err := wire(ctx, &w)
		return wired{retry: w.Retry, run: func(ctx context.Context) error {
			ctx, cancel := context.WithCancel(ctx)
			var beside sync.WaitGroup
			defer w.Stopped()
			defer beside.Wait()
			defer cancel()
			for _, work := range w.Beside {
				beside.Go(func() { work(ctx) })
			}
			return w.Run(ctx, p.Kafka)
		}}, err
	}}
}

func stageOf(step string) string {
	name, _, _ := strings.Cut(step, ".")
	return name
}

func (t Topology) steps() []Step {
	return slices.Concat(t.Intake, t.Pairing, t.Training, t.Synthesis, t.Serving)
}

// Stages lists the stages in the order of the stream.
func (t Topology) Stages() []string { return stagesOf(t.steps()) }

func stagesOf(steps []Step) (names []string) {
	for _, step := range steps {
		names = append(names, stageOf(step.name))
	}
	return slices.Compact(names)
}

// Check reports a name that is no stage's.
func (t Topology) Check(names []string) error {
	for _, name := range names {
		if !slices.Contains(t.Stages(), name) {
			return fmt.Errorf("there is no stage %q: choose from %s", name, strings.Join(t.Stages(), ", "))
		}
	}
	return nil
}

// Named returns the steps of some stages.
func (t Topology) Named(stages ...string) []Step {
	return slices.DeleteFunc(t.steps(), func(s Step) bool { return !slices.Contains(stages, stageOf(s.name)) })
}
