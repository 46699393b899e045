package forget_test

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/idiolect/idiolect/internal/forget"
	"github.com/idiolect/idiolect/internal/testkit/apptest"
	"github.com/idiolect/idiolect/internal/text/corpus"
	"github.com/idiolect/idiolect/schemas"
)

func TestWhatMayHaveLearntFromItIsWithdrawnAndRefused(t *testing.T) {
	t.Parallel()
	h, ctx := newHome(t), t.Context()
	foreign := h.imported("me", "elsewhere-0001-0000000b")
	h.add(apptest.Rows("book.tsv", 0, 4))
	innocent := h.publish(schemas.Checkpoint{Job: "me-0000", Model: "me", Data: h.begin().Data})
	h.add(apptest.Rows("diary.tsv", 4, 6))
	guilty := h.train()
	copied, cleanCopy, others := h.imported("copy", guilty), h.imported("clean", innocent), h.imported("other", "elsewhere-0001-0000000b")
	running := h.begin()

	before := h.everything()
	preview := apptest.Must(h.Forget.Preview(ctx, "me", "diary.tsv"))(t)
	if h.everything() != before {
		t.Error("a preview has written something")
	}
	done := h.forget("diary.tsv")
	if got := slices.Sorted(slices.Values(done.Checkpoints)); !slices.Equal(got, []string{copied, guilty, foreign}) || done.Pairs != 2 || len(preview.Checkpoints) != 3 ||
		!reflect.DeepEqual(preview.Retracted, done.Retracted) {
		t.Errorf("forgot %+v, after a preview of %+v", done, preview)
	}
	if got := []string{h.serving("me"), h.serving("copy"), h.serving("clean"), h.serving("other")}; !slices.Equal(got, []string{"", "", cleanCopy, others}) {
		t.Errorf("serving %q", got)
	}
	if ending, _, _ := h.Catalog.Jobs.Ending(ctx, running); ending.Status != schemas.StatusDeclined {
		t.Errorf("the running job has ended as %+v", ending)
	}
	for _, id := range []string{guilty, foreign} {
		_, promoting := h.Catalog.Promote(ctx, "me", id)
		_, trying := h.Server.OpenTrial(ctx, "me", id, "")
		_, exporting := h.Catalog.Export(ctx, "me", id, "transformers", t.TempDir())
		_, packing := h.Catalog.Pack(ctx, "me", id, t.TempDir())
		for i, err := range []error{promoting, trying, exporting, packing} {
			if err == nil || !strings.Contains(err.Error(), "forgotten") {
				t.Errorf("use %d of %s gave %v", i, id, err)
			}
		}
	}
	apptest.Must(h.Catalog.Generator(ctx, "me", innocent))(t)
	if next := apptest.Must(h.Train.Scheduler().Schedule(ctx, schemas.TrainingRequest{Model: "me", ID: "again"}))(t)[0]; next.Base != "chosen/base" || next.Parent != "" {
		t.Errorf("the next job is %+v", next)
	}
	if clean := h.train(); h.forget("diary.tsv").Pairs != 0 || h.serving("me") != clean {
		t.Errorf("forgetting it again has left %q", h.serving("me"))
	}
}

func TestASourceIsTheFileThatWasNamed(t *testing.T) {
	t.Parallel()
	h, dir := newHome(t), t.TempDir()
	first, second := filepath.Join(dir, "2023", "diary.tsv"), filepath.Join(dir, "2024", "diary.tsv")
	h.add(slices.Concat(onDisk(t, first, 0, 1), onDisk(t, second, 1, 3), apptest.Rows("old.tsv", 3, 7), onDisk(t, filepath.Join(dir, "old.tsv"), 7, 15)))
	refused := func(name string, choices ...string) {
		t.Helper()
		if _, err := h.Forget.Forget(t.Context(), "me", name); err == nil || !strings.Contains(err.Error(), strings.Join(choices, ", ")) {
			t.Errorf("%s gave %v", name, err)
		}
	}
	refused("diary.tsv", corpus.FileSource(first), corpus.FileSource(second))
	refused("old.tsv", "@/old.tsv")
	if _, err := h.Forget.Forget(t.Context(), "me", filepath.Join(t.TempDir(), "2023", "diary.tsv")); !errors.Is(err, forget.ErrNothing) || h.pairs() != 15 {
		t.Errorf("a namesake that was never read gave %v, and left %d pairs", err, h.pairs())
	}
	if h.erase(first); h.pairs() != 14 {
		t.Errorf("%d pairs are left", h.pairs())
	}
	for _, c := range []struct {
		name string
		left int
	}{{corpus.FileSource(second), 12}, {"@/old.tsv", 8}, {corpus.FileSource(filepath.Join(dir, "old.tsv")), 0}} {
		if h.forget(c.name); h.pairs() != c.left {
			t.Errorf("%s leaves %d pairs", c.name, h.pairs())
		}
	}
	if strings.Contains(h.everything(), dir) {
		t.Error("the topics name this machine's folders")
	}
}

func TestItStaysForgottenWhenATopicLosesItsTail(t *testing.T) {
	for _, topic := range []string{"pairs", "checkpoints"} {
		t.Run(topic, func(t *testing.T) {
			t.Parallel()
			h := newHome(t, "kafka.brokers=", "kafka.partitions=1")
			h.add(slices.Concat(apptest.Rows("book.tsv", 0, 4), apptest.Rows("diary.tsv", 4, 10)))
			guilty := h.train()
			var segment string
			var size int64
			h.closed(func() {
				segment = apptest.Must(filepath.Glob(filepath.Join(h.Pipeline.Home, "broker/data/partitions/*."+topic+"-0/*.dat")))(t)[0]
				size = apptest.Must(os.Stat(segment))(t).Size()
			})
			h.forget("diary.tsv")
			h.closed(func() { check(t, os.Truncate(segment, size+10)) })
			if _, err := h.Catalog.Promote(t.Context(), "me", guilty); len(h.Kafka.Damage()) == 0 || h.pairs() != 4 || h.serving("me") != "" || err == nil {
				t.Errorf("after %v, there are %d pairs, %q serves, and promoting gives %v", h.Kafka.Damage(), h.pairs(), h.serving("me"), err)
			}
			h.add(apptest.Rows("diary.tsv", 4, 6))
			if h.closed(func() {}); h.pairs() != 6 {
				t.Errorf("with two brought back, there are %d pairs", h.pairs())
			}
		})
	}
}
