package train_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/idiolect/idiolect/internal/app"
	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/internal/testkit"
	"github.com/idiolect/idiolect/internal/testkit/apptest"
	"github.com/idiolect/idiolect/internal/train"
	"github.com/idiolect/idiolect/schemas"
)

var check = testkit.Check

func withPairs(t *testing.T, settings ...string) *app.App {
	a := apptest.Open(t, settings...)
	apptest.Must(a.Pairs.Import(t.Context(), "s", schemas.OriginImported, apptest.Rows("a.tsv", 0, 4)))(t)
	return a
}

func TestAJobOutlastsAnOutageOfTheHubButNotAWrongName(t *testing.T) {
	testkit.Python(t)
	testkit.Runtime(t)
	a := withPairs(t, "train.base=idiolect-tests/absent")
	job := apptest.Must(a.Train.Scheduler().Schedule(t.Context(), schemas.TrainingRequest{Model: "s", ID: "r"}))(t)[0]
	for name, answer := range map[string]http.HandlerFunc{ // stand-ins
		"503": func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) },
		"429": func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusTooManyRequests) },
		"cut": func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "100") },
		"end": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"404": http.NotFound,
	} {
		hub := httptest.NewServer(answer)
		t.Setenv("HF_ENDPOINT", hub.URL)
		events, err := a.Train.Finetune(t.Context(), job)
		hub.Close()
		if failed := err == nil && events[0].(schemas.Checkpoint).Status == schemas.StatusFailed; failed != (name == "404") || !failed && !fault.Passes(err) {
			t.Errorf("%s: failed is %v, with %v", name, failed, err)
		}
	}
}

func TestAJobThatIsDeadLetteredEnds(t *testing.T) {
	a := withPairs(t, "python.interpreter="+filepath.Join(t.TempDir(), "absent"))
	check(t, topics.Jobs.Publish(t.Context(), a.Kafka, schemas.Job{ID: "misnamed", Model: "s", Sequence: 1}))
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute) // only so that a broken test ends
	defer cancel()
	if _, err := a.Train.Now(ctx, "s", true); err == nil || !strings.Contains(err.Error(), "job s-0002 failed: python.interpreter") {
		t.Fatalf("the next job gave %v", err)
	}
	if first := apptest.Must(a.Catalog.List(t.Context(), "s"))(t)[0]; first.Job != "misnamed" || first.Status != schemas.StatusFailed {
		t.Errorf("it ended as %+v", first)
	}
}

// A job's ending asks whether another is due, and the command that waited for it may leave that question to the next one.
func TestACommandTakesTheJobThatTheThresholdBringsAboutFirst(t *testing.T) {
	for base, want := range map[string]string{"": "job s-0001 failed", "another/base": "job s-0002 failed"} {
		a := withPairs(t, "python.interpreter="+filepath.Join(t.TempDir(), "absent"), "train.threshold=4")
		check(t, a.Styles.Declare(t.Context(), "s", nil))
		check(t, topics.TrainingRequests.Publish(t.Context(), a.Kafka, schemas.TrainingRequest{Model: "s"}))
		a.Train.Asked.Base = base
		if _, err := a.Train.Now(t.Context(), "s", false); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("with the base %q: %v", base, err)
		}
		if _, err := a.Train.Now(t.Context(), "s", false); err == nil || strings.Contains(err.Error(), want) {
			t.Errorf("with the base %q, a job that failed earlier answered the next command: %v", base, err)
		}
	}
}

func TestAJobHasTheSettingsOfTheCommandThatAskedForIt(t *testing.T) {
	ctx, worker := t.Context(), withPairs(t, "train.beams=2", "train.batch_size=8", "train.candidates=3")
	asking := apptest.Beside(t, worker, "train.beams=4", "train.weights=teacher=2,imported=3", "promote.confidence=1", "llm.api_key=secret").Train
	request := schemas.TrainingRequest{Model: "s", ID: "r", Recipe: asking.Asked.Recipe}
	job := apptest.Must(worker.Train.Scheduler().Schedule(ctx, request))(t)[0]
	training := apptest.Must(apptest.Beside(t, worker, "train.beams=8", "train.learning_rate=0.5").Train.Settings.Following(job))(t)
	if len(job.Recipe) != 5 || training.TrainBeams != 4 || training.TrainBatchSize != 8 || training.PromoteConfidence != 1 || training.TrainLearningRate != 0.5 ||
		training.Mix().String() != asking.Settings.Mix().String() {
		t.Errorf("the recipe %v gives %+v", job.Recipe, training)
	}
	job.Recipe["python.interpreter"] = "another"
	if _, err := worker.Train.Finetune(ctx, job); err == nil || !strings.Contains(err.Error(), "python.interpreter") {
		t.Errorf("a recipe that names a program gave %v", err)
	}
}

func TestAnInterruptedJobGivesWayToOneWithOtherSettings(t *testing.T) {
	a := withPairs(t, "python.interpreter="+filepath.Join(t.TempDir(), "absent"), "train.batch_size=2")
	interrupted := apptest.Must(a.Train.Scheduler().Schedule(t.Context(), schemas.TrainingRequest{Model: "s", ID: "r", Recipe: map[string]string{"train.batch_size": "99"}}))(t)[0]
	check(t, topics.Jobs.Publish(t.Context(), a.Kafka, interrupted))
	if _, err := a.Train.Now(t.Context(), "s", true); err == nil || !strings.Contains(err.Error(), "job s-0002 failed") {
		t.Fatalf("the command gave %v", err)
	}
	if first := apptest.Must(a.Catalog.List(t.Context(), "s"))(t)[0]; first.Status != schemas.StatusDeclined {
		t.Errorf("it ended as %+v", first)
	}
}

func TestSuccessOverrulesTheComparisonWithCopying(t *testing.T) {
	for success, want := range map[float64]bool{0.1: true, 0.4: false} {
		if got := train.Warning(schemas.Checkpoint{Scores: map[string]float64{"success": success, "chrf": 30, "copy_chrf": 35}}, "s"); (got != "") != want {
			t.Errorf("%v: %q", success, got)
		}
	}
}

func TestOnlyAModelBelowCopyingOnBothScoresIsDoubted(t *testing.T) {
	for want, scores := range map[string][5]float64{
		"worse than copying": {30, 35, 14, 17, 50},
		"too few held-out":   {40, 35, 20, 17, 3},
		"":                   {34, 35, 18, 17, 50},
	} {
		got := train.Warning(schemas.Checkpoint{Scores: map[string]float64{
			"chrf": scores[0], "copy_chrf": scores[1], "bleu": scores[2], "copy_bleu": scores[3], "validation_pairs": scores[4],
		}}, "s")
		if !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("%v: %q", scores, got)
		}
	}
}
