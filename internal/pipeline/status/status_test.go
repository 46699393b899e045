package status_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/internal/testkit"
	"github.com/idiolect/idiolect/internal/testkit/apptest"
	"github.com/idiolect/idiolect/schemas"
)

func TestTrainingAndPausesAreReadFromFieldsAndNotFromWords(t *testing.T) {
	a := apptest.Open(t)
	apptest.Must(a.Pairs.Import(t.Context(), "s", schemas.OriginImported, apptest.Rows("", 0, 3)))(t)
	testkit.Check(t, topics.Jobs.Publish(t.Context(), a.Kafka, schemas.Job{ID: "s-0001", Model: "s", Sequence: 1}))
	step := func(job string, step, steps int) schemas.Notice {
		return schemas.Notice{Stage: "finetune", Message: "any words", Job: job, Step: step, Steps: steps}
	}
	testkit.Check(t, topics.Notices.Publish(t.Context(), a.Kafka,
		step("s-0001", 1, 4), step("s-0001", 4, 4), step("s-0001", 1, 9), step("other-0001", 2, 3), step("s-0001", 5, 9),
		schemas.Notice{Stage: "embed", Message: "over", Paused: true}, schemas.Notice{Stage: "embed"},
		schemas.Notice{Stage: "gate", Model: "a", Message: "one", Paused: true}, schemas.Notice{Stage: "gate", Model: "b", Message: "two", Paused: true}))
	if got := apptest.Must(a.Status.Learning(t.Context(), "s"))(t).Steps; !slices.Equal(got, []schemas.Notice{step("s-0001", 1, 9), step("s-0001", 5, 9)}) {
		t.Errorf("the steps are %+v", got)
	}
	now := apptest.Must(a.Status.Status(t.Context()))(t)
	if fmt.Sprint(now.Paused) != "map[gate:one; two]" || *now.Styles["s"].Training != "s-0001" || now.Styles["s"].Pairs != 3 {
		t.Errorf("got %+v", now)
	}
}

func TestRecentLeavesOutTheLettersThatAreSettled(t *testing.T) {
	a := apptest.Open(t)
	for offset := range int64(3) {
		testkit.Check(t, topics.Dead.Publish(t.Context(), a.Kafka, schemas.DeadLetter{Stage: "embed", Topic: topics.Sentences.Name, Offset: offset, Value: []byte("garbage")}))
	}
	letters := apptest.Must(a.Pipeline.DeadLetters(t.Context()))(t)
	testkit.Check(t, a.Pipeline.Replay(t.Context(), letters[0]))
	testkit.Check(t, a.Pipeline.Discard(t.Context(), letters[1]))
	if got := apptest.Must(a.Status.Recent(t.Context(), "s"))(t).Dead; len(got) != 1 || got[0].Event.ID != letters[2].ID {
		t.Errorf("got %+v", got)
	}
}
