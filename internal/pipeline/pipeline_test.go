package pipeline_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/pipeline"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/internal/testkit"
	"github.com/idiolect/idiolect/internal/testkit/apptest"
	"github.com/idiolect/idiolect/schemas"
)

var check = testkit.Check

func TestAStyleThatNeedsAPersonHoldsUpNoOther(t *testing.T) {
	a := apptest.Open(t, apptest.Teacher(t)...)
	check(t, a.Styles.SetBudget(t.Context(), "stuck", nil, new(5.0))) // which takes prices
	apptest.Must(a.Pairs.Ingest(t.Context(), "stuck", apptest.Rows("", 0, 20)))(t)
	if _, err := a.Pipeline.Drain(t.Context(), "stuck"); err == nil || !strings.Contains(err.Error(), "has no prices") {
		t.Fatalf("got %v", err)
	}
	apptest.Must(a.Pairs.Ingest(t.Context(), "healthy", apptest.Rows("", 20, 120)))(t)
	apptest.Must(a.Pipeline.Drain(t.Context(), "healthy"))(t)
	now := apptest.Must(a.Status.Status(t.Context()))(t)
	if now.Styles["healthy"].Paired < 90 || now.Styles["stuck"].Pending != 20 || !strings.Contains(now.Paused["curate"], "style stuck") {
		t.Errorf("got %+v", now)
	}
}

func TestAWaitEndsWhenItsRequestIsDeadLettered(t *testing.T) {
	a := apptest.Open(t)
	failing := pipeline.Stage("failing", topics.TrainingRequests, func(_ context.Context, s *pipeline.Wiring[schemas.TrainingRequest, schemas.Job]) error {
		s.Handle = func(context.Context, []schemas.TrainingRequest) ([]schemas.Job, error) {
			return nil, fault.Permanent(errors.New("it cannot be done"))
		}
		return nil
	})
	check(t, topics.TrainingRequests.Publish(t.Context(), a.Kafka, schemas.TrainingRequest{Model: "s"}))
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute) // only so that a broken test ends
	defer cancel()
	err := a.Pipeline.Await(ctx, "s", []pipeline.Step{failing}, func(pipeline.Show) (bool, error) { return false, nil })
	if letters := apptest.Must(a.Pipeline.DeadLetters(t.Context()))(t); len(letters) != 1 || !strings.Contains(fmt.Sprint(err), "it cannot be done") {
		t.Errorf("got %v, with the letters %+v", err, letters)
	}
}
