package erase_test

import (
	"io"
	"slices"
	"testing"

	"github.com/idiolect/idiolect/internal/app"
	"github.com/idiolect/idiolect/internal/model"
	"github.com/idiolect/idiolect/internal/pairs"
	"github.com/idiolect/idiolect/internal/pairs/erase"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/internal/testkit"
	"github.com/idiolect/idiolect/internal/testkit/apptest"
	"github.com/idiolect/idiolect/schemas"
)

// The checkpoints are stand-ins: declined ones, with a file that is only listed.
func TestWhatContinuesFromAPrunedCheckpointIsErasedToo(t *testing.T) {
	ctx, a := t.Context(), apptest.Open(t)
	train := func(job string, sequence int, from string) string {
		data, count, digest, err := a.Pairs.State.Pairs.Snapshot(ctx, "me")
		testkit.Check(t, err)
		testkit.Check(t, topics.Jobs.Publish(ctx, a.Kafka, schemas.Job{ID: job, Model: "me", Sequence: sequence, Data: data, Pairs: count, Digest: digest}))
		testkit.Check(t, topics.Checkpoints.Publish(ctx, a.Kafka, schemas.Checkpoint{
			ID: job + "-0000000a", Job: job, Model: "me", Kind: schemas.KindGenerator, Status: schemas.StatusDeclined, Data: data, At: int64(sequence),
			Files: []schemas.File{{Path: "model.json", Size: 1}}, Settings: map[string]string{"started_from": from},
		}))
		return job + "-0000000a"
	}
	diary, book := apptest.Rows("diary.tsv", 0, 1), apptest.Rows("book.tsv", 0, 2)
	book[0].Neutral = "This is how the book words it."
	apptest.Must(a.Pairs.Import(ctx, "me", schemas.OriginImported, diary))(t)
	first := train("me-0001", 1, "the base")
	apptest.Must(a.Pairs.Import(ctx, "me", schemas.OriginImported, book))(t)
	second := train("me-0002", 2, first)
	if pruned := apptest.Must(a.Catalog.Prune(ctx, model.Pruning{}))(t); len(pruned) != 1 || pruned[0].ID != first {
		t.Fatalf("pruned %+v", pruned)
	}
	home, settings := a.Pipeline.Home, a.Pipeline.Config
	testkit.Check(t, a.Close())

	var report erase.Report
	testkit.Check(t, app.Erase(ctx, home, settings, io.Discard, "me", "diary.tsv", func(pairs.Forgotten) {}, func(r erase.Report) { report = r }))
	if !slices.Equal(report.Checkpoints, []string{first, second}) {
		t.Errorf("erased %v", report.Checkpoints)
	}
}
