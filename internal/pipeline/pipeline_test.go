package pipeline_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/pipeline"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/internal/testkit"
	"github.com/idiolect/idiolect/internal/testkit/apptest"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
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

func TestShortRequestsPassLongOnesAndAnswersKeepTheirHeadersAndKeys(t *testing.T) {
	a, released := apptest.Open(t, "kafka.partitions=1"), make(chan struct{})
	step := pipeline.Stage("answer", topics.Requests, func(_ context.Context, s *pipeline.Wiring[topics.Request, schemas.TransferResult]) error {
		s.Answer(func(r topics.Request) (string, string) { return r.Style, r.Text }, func(r schemas.TransferResult) schemas.TransferResult { return r }, func(ctx context.Context, batch []topics.Request) ([]schemas.TransferResult, error) {
			if len(batch[0].Text) > 50_000 { // a stand-in for a model that takes its time
				<-released
			}
			return a.Server.Answer(ctx, batch)
		})
		return nil
	}, topics.TransferResults)
	long := fmt.Sprintf(`{"id": "long", "style": "s", "text": %q}`, strings.Repeat("Words. ", 14_000))
	want := map[string]string{"17": "no_model", "theirs": "no_model", "wrapped": "no_model", "empty": "no_model", "none": "invalid_request", "null": "invalid_request"}
	for _, value := range []string{
		long, long, long,
		`{"id": 17, "style": "s", "text": "Hello."}`, `{"style": "s", "text": "Hello."}`,
		`{"schema": null, "payload": {"id": "wrapped", "style": "s", "text": "Hello."}}`,
		`{"id": "empty", "style": "s", "text": ""}`, `{"id": "none", "style": "s", "txt": "Hello."}`, `{"id": "null", "style": "s", "text": null}`,
	} {
		check(t, a.Kafka.Write(t.Context(), streams.Record{Topic: topics.Requests.Name, Key: []byte("theirs"), Value: []byte(value), Headers: []streams.Header{{Key: "tenant", Value: []byte("7")}}}))
	}
	marked := regexp.MustCompile(`^\[{tenant 7} {idiolect.checkpoint } {idiolect.changed false} {idiolect.source 0:[0-8]}]$`)
	release := sync.OnceFunc(func() { close(released) })
	defer time.AfterFunc(2*time.Minute, release).Stop() // only so that a broken test ends
	check(t, a.Pipeline.Await(t.Context(), "s", []pipeline.Step{step}, func(pipeline.Show) (bool, error) {
		got, results := map[string]string{}, 0
		err := topics.TransferResults.Scan(t.Context(), a.Kafka, func(result schemas.TransferResult, record streams.Record) error {
			if got[string(record.Key)], results = result.Error, results+1; !marked.MatchString(fmt.Sprintf("%s", record.Headers)) {
				return fmt.Errorf("the headers are %s", record.Headers)
			}
			return nil
		})
		if _, passed := want["long"]; !passed && results >= len(want) {
			if release(); !maps.Equal(got, want) {
				return false, fmt.Errorf("before the long ones: %v", got)
			}
			want["long"] = "no_model"
		}
		return results == 9, err
	}))
}

func TestProgressLeavesOutWhatTheFilterRejects(t *testing.T) {
	a, progress, seen := apptest.Open(t, "kafka.partitions=1"), new(strings.Builder), 0
	standIn := pipeline.Stage("rejecting", topics.Sentences, func(_ context.Context, s *pipeline.Wiring[schemas.Sentence, schemas.Rejection]) error {
		s.Handle = func(_ context.Context, batch []schemas.Sentence) (rejections []schemas.Rejection, _ error) {
			for _, sentence := range batch {
				rejections = append(rejections, schemas.Rejection{Sentence: sentence, Reason: []string{"off_style", "off_style", "too_short"}[seen%3]})
				seen++
			}
			return rejections, nil
		}
		return nil
	}, topics.Rejected)
	a.Pipeline.Pairing, a.Pipeline.Progress = []pipeline.Step{standIn}, progress
	for _, from := range []int{0, 30} { // an earlier command's rejections do not count
		progress.Reset()
		apptest.Must(a.Pairs.Ingest(t.Context(), "s", apptest.Rows("", from, from+30)))(t)
		if apptest.Must(a.Pipeline.Drain(t.Context(), "s"))(t); !strings.HasSuffix(progress.String(), "sentences: 10/10\n") {
			t.Errorf("from %d: %q", from, progress)
		}
	}
}
