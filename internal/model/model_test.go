package model_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/idiolect/idiolect/internal/app"
	"github.com/idiolect/idiolect/internal/model/pytorch"
	"github.com/idiolect/idiolect/internal/state/groups"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/internal/testkit"
	"github.com/idiolect/idiolect/internal/testkit/apptest"
	"github.com/idiolect/idiolect/internal/testkit/trainertest"
	"github.com/idiolect/idiolect/schemas"
)

var check = testkit.Check

// promote ends a model's next job with a copy of some files, as if it had learnt all its styles' pairs.
func promote(t *testing.T, a *app.App, files, model string, styles ...string) schemas.Checkpoint {
	st, folder := a.Catalog, filepath.Join(t.TempDir(), "out")
	check(t, os.MkdirAll(a.Catalog.Library.Store.String(), 0o700))
	check(t, os.CopyFS(folder, os.DirFS(files)))
	c := schemas.Checkpoint{
		Model: model, Styles: styles, Kind: schemas.KindGenerator, Parent: apptest.Must(st.Jobs.Served(t.Context(), model))(t).ID,
		Job: fmt.Sprintf("%s-%04d", model, len(apptest.Must(st.Jobs.Checkpoints(t.Context()))(t))+1),
	}
	var err error
	c.Data, c.Pairs, c.Digest, err = a.Pairs.Pairs.Snapshot(t.Context(), groups.Of(c)...)
	check(t, err)
	c = apptest.Must(a.Catalog.Library.Store.Publish(t.Context(), folder, c))(t)
	time.Sleep(2 * time.Millisecond)
	c.Status, c.At = schemas.StatusPromoted, time.Now().UnixMilli()
	return c
}

func publish(t *testing.T, a *app.App, c schemas.Checkpoint) schemas.Checkpoint {
	check(t, topics.Checkpoints.Publish(t.Context(), a.Kafka, c))
	return c
}

func damage(t *testing.T, a *app.App, c schemas.Checkpoint) schemas.Checkpoint {
	check(t, os.Truncate(filepath.Join(a.Pipeline.Home, "checkpoints", c.ID, "decoder.onnx"), 100))
	return c
}

func answering(t *testing.T, a *app.App) string {
	return apptest.Must(a.Server.Transfer(t.Context(), []schemas.TransferRequest{{Style: "s", Text: "Hello."}}))(t)[0].Checkpoint
}

func TestAnEarlierCheckpointStandsInForADamagedOne(t *testing.T) {
	files := filepath.Join(t.TempDir(), "out")
	trainer := pytorch.Trainer{Python: testkit.Python(t), Dir: t.TempDir()}
	apptest.Must(trainer.Run(t.Context(), pytorch.Job{
		Kind: pytorch.Generator, Base: filepath.Join(trainertest.TinyBases(t, "t5"), "t5"), New: trainertest.Pairs(8), Epochs: 1, WorkDir: t.TempDir(), OutDir: files,
	}, func(pytorch.Progress) {}))(t)
	begin := func(t *testing.T) (*app.App, schemas.Checkpoint) {
		a := apptest.Open(t)
		apptest.Must(a.Pairs.Import(t.Context(), "s", schemas.OriginImported, apptest.Rows("a.tsv", 0, 4)))(t)
		return a, publish(t, a, promote(t, a, files, "s"))
	}

	t.Run("and status names it", func(t *testing.T) {
		a, first := begin(t)
		second := publish(t, a, damage(t, a, promote(t, a, files, "s")))
		other := apptest.Beside(t, a)
		if got, s := answering(t, a), apptest.Must(other.Status.Of(t.Context(), "s"))(t); got != first.ID || *s.Checkpoint != first.ID {
			t.Errorf("%s answers, and status names %s, with %s damaged", got, *s.Checkpoint, second.ID)
		}
		if listed := apptest.Must(other.Catalog.List(t.Context(), "s"))(t); !listed[0].Served || listed[1].Served {
			t.Errorf("in use: %v and %v", listed[0].Served, listed[1].Served)
		}
		sound := apptest.Must(os.ReadFile(filepath.Join(files, "decoder.onnx")))(t)
		check(t, os.WriteFile(filepath.Join(a.Pipeline.Home, "checkpoints", second.ID, "decoder.onnx"), sound, 0o600))
		if got, s := answering(t, other), apptest.Must(other.Status.Of(t.Context(), "s"))(t); got != second.ID || *s.Checkpoint != second.ID {
			t.Errorf("once restored, %s answers, and status names %s", got, *s.Checkpoint)
		}
	})

	t.Run("unless it has learnt from forgotten text", func(t *testing.T) {
		running, first := begin(t)
		if got := answering(t, running); got != first.ID {
			t.Fatalf("%q answers", got)
		}
		pair := apptest.Must(running.Pairs.List(t.Context(), "s"))(t)[0]
		pair.Revision, pair.Retracted = 1, schemas.RetractedForgotten
		check(t, topics.Pairs.Publish(t.Context(), running.Kafka, pair))
		publish(t, running, damage(t, running, promote(t, running, files, "s")))
		if got := answering(t, apptest.Beside(t, running)); got != "" {
			t.Fatalf("in a new process, %s answers", got)
		}
		testkit.Eventually(t, "the running process to let go of it", func() bool { return answering(t, running) == "" })
	})
}

func TestWhatIsPromotedOrRolledBackToIsServed(t *testing.T) {
	a, files := apptest.Open(t), t.TempDir()
	check(t, os.WriteFile(filepath.Join(files, "model.json"), []byte("a stand-in"), 0o600))
	own := publish(t, a, promote(t, a, files, "s"))
	first := publish(t, a, promote(t, a, files, "crew", "mate", "s"))
	expect := func(after string, s, mate schemas.Checkpoint) {
		t.Helper()
		for style, want := range map[string]schemas.Checkpoint{"s": s, "mate": mate} {
			if got := apptest.Must(apptest.Beside(t, a).Catalog.Serving(t.Context(), style, schemas.KindGenerator))(t); got.ID != want.ID || got.At != want.At {
				t.Errorf("after %s, %s has %s of %d, and not %s of %d", after, style, got.ID, got.At, want.ID, want.At)
			}
		}
	}
	expect("joining", first, first)
	apptest.Must(a.Catalog.Promote(t.Context(), "", own.ID))(t)
	expect("promoting its own", own, first)
	if listed := apptest.Must(a.Catalog.List(t.Context(), "s"))(t); !listed[0].Served || listed[1].Served {
		t.Errorf("in use for s: %v and %v", listed[0].Served, listed[1].Served)
	}
	second := publish(t, a, promote(t, a, files, "crew", "mate", "s"))
	expect("the group's next job", second, second)
	apptest.Must(a.Catalog.RollBack(t.Context(), "s"))(t)
	expect("a rollback", first, first)
}
