package pipeline_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/idiolect/idiolect/internal/app"
	"github.com/idiolect/idiolect/internal/pipeline"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/internal/testkit"
	"github.com/idiolect/idiolect/internal/testkit/apptest"
	"github.com/idiolect/idiolect/schemas"
)

// home stands for a folder that several processes use. Each is an App, which stays open after its stages have stopped.
type home struct {
	*testing.T
	first    *app.App
	settings []string
	rows     int
}

func newHome(t *testing.T) *home {
	t.Parallel()
	h := &home{T: t, settings: append(apptest.Teacher(t), "curate.size=4")}
	h.first = apptest.Open(t, h.settings...)
	h.ingest()
	return h
}

func (h *home) process() *app.App { return apptest.Beside(h.T, h.first, h.settings...) }

func (h *home) ingest() {
	apptest.Must(h.first.Pairs.Ingest(h.Context(), "s", apptest.Rows("", h.rows, h.rows+20)))(h.T)
	h.rows += 20
}

// background returns once work has called started. The function that it returns ends the work, which must not have failed.
func (h *home) background(work func(ctx context.Context, started func()) error) (stop func()) {
	h.Helper()
	ctx, cancel := context.WithCancel(h.Context())
	started, ended := make(chan struct{}), make(chan error, 1)
	go func() { ended <- work(ctx, sync.OnceFunc(func() { close(started) })) }()
	select {
	case <-started:
	case err := <-ended:
		h.Fatalf("it ended at once, with %v", err)
	}
	stop = sync.OnceFunc(func() {
		cancel()
		if err := <-ended; err != nil {
			h.Errorf("it has ended with %v", err)
		}
	})
	h.Cleanup(stop)
	return stop
}

func (h *home) worker(stages ...string) (stop func()) {
	h.Helper()
	a := h.process()
	return h.background(func(ctx context.Context, started func()) error {
		return a.Pipeline.Up(ctx, stages, func(working context.Context) error {
			started()
			if <-working.Done(); ctx.Err() == nil {
				h.Error("the worker has failed")
			}
			return nil
		})
	})
}

// command returns once it has had its try at the stages.
func (h *home) command(stages ...string) (stop func()) {
	h.Helper()
	a := h.process()
	return h.background(func(ctx context.Context, started func()) error {
		var looks atomic.Int32
		err := a.Pipeline.Await(context.WithoutCancel(ctx), "s", a.Pipeline.Named(stages...), func(pipeline.Show) (bool, error) {
			if looks.Add(1) > 1 {
				started()
			}
			return ctx.Err() != nil, nil
		})
		if err != nil {
			h.Error("the command has failed")
		}
		return err
	})
}

// expectOutcomes runs no stage itself.
func (h *home) expectOutcomes() {
	h.Helper()
	testkit.Eventually(h.T, "every sentence's outcome", func() bool {
		return h.Failed() || apptest.Must(h.first.Status.Status(h.Context()))(h.T).Styles["s"].Pending == 0
	})
	if got := apptest.Must(h.first.Status.Status(h.Context()))(h.T).Styles["s"]; got.Sentences != h.rows || got.Paired < h.rows*3/4 {
		h.Fatalf("of %d sentences: %+v", h.rows, got)
	}
}

var pairing = []string{"embed", "filter", "curate", "invert", "gate"}

// The stages that make pairs share the home's vector store, which has one process at a time.
func TestTheVectorsPassFromOneProcessToTheNext(t *testing.T) {
	type start = func(*home, ...string) func()
	for name, c := range map[string]struct {
		first  start
		stages []string
		next   start
	}{
		"a worker starts during forget":    {(*home).command, []string{"embed"}, (*home).worker},
		"a worker starts during learn":     {(*home).command, pairing, (*home).worker},
		"a command starts during forget":   {(*home).command, []string{"embed"}, (*home).command},
		"a worker leaves a command behind": {(*home).worker, pairing, (*home).command},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHome(t)
			stop := c.first(h, c.stages...)
			c.next(h, pairing...)
			stop()
			h.ingest()
			h.expectOutcomes()
		})
	}
}

// A worker that has the vectors open may not have come to every stage yet.
func TestACommandTakesNoStageFromAWorkerThatIsStarting(t *testing.T) {
	h := newHome(t)
	worker := h.process()
	paused, resume := context.WithCancel(t.Context())
	defer resume()
	h.background(func(ctx context.Context, started func()) error {
		slow := pipeline.Stage("slow", topics.Embedded, func(_ context.Context, s *pipeline.Wiring[schemas.Embedded, schemas.Event]) error {
			s.Handle = func(context.Context, []schemas.Embedded) ([]schemas.Event, error) { return nil, nil }
			started()
			<-paused.Done()
			return nil
		})
		worker.Pipeline.Pairing = slices.Insert(worker.Pipeline.Pairing, 1, slow)
		return worker.Pipeline.Up(ctx, append(slices.Clone(pairing), "slow"), func(ctx context.Context) error {
			<-ctx.Done()
			return nil
		})
	})
	stop := h.command(pairing...)
	resume()
	stop()
	h.expectOutcomes()
}

func TestAStageWithoutVectorsRunsBesideTheWorkerThatHasThem(t *testing.T) {
	h := newHome(t)
	h.worker("embed", "curate", "invert")
	h.worker("filter")
	h.command(pairing...)
	h.expectOutcomes()
}

func TestACommandDoesNotWaitForVectorsThatAWorkerKeeps(t *testing.T) {
	h := newHome(t)
	h.worker("embed")
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute) // only so that a broken test ends
	defer cancel()
	if _, err := h.process().Pipeline.Drain(ctx, "s"); !strings.Contains(fmt.Sprint(err), "stop that process, or use Qdrant") {
		t.Errorf("got %v", err)
	}
}
