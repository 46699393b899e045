package pairs_test

import (
	"context"
	"slices"
	"testing"

	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/internal/testkit"
	"github.com/idiolect/idiolect/internal/testkit/apptest"
	"github.com/idiolect/idiolect/internal/text/corpus"
	"github.com/idiolect/idiolect/processors/curate"
	"github.com/idiolect/idiolect/schemas"
)

var check = testkit.Check

func TestADraftingThatForgetOvertakesBringsNothingBack(t *testing.T) {
	a := apptest.Open(t, append(apptest.Teacher(t), "curate.refresh=0")...)
	kept, mistake := apptest.Rows("kept.txt", 0, 6), apptest.Rows("mistake.txt", 6, 60)
	apptest.Must(a.Pairs.Ingest(t.Context(), "s", slices.Concat(kept, mistake[:6])))(t)
	apptest.Must(a.Pipeline.Drain(t.Context(), "s"))(t)
	apptest.Must(a.Pairs.Ingest(t.Context(), "s", mistake))(t)
	apptest.Must(a.Pipeline.Drain(t.Context(), "s"))(t)

	style := a.Styles.Known("s")
	space := apptest.Must(a.Sources.Teacher.Spaces.Open(t.Context(), style))(t)
	refresh := curate.Processor{
		Pools: a.Pairs.Pools, Store: space.Store, Embedder: space.Embedder, Teacher: apptest.Must(a.Sources.Teacher.Open(t.Context()))(t),
		Standing: func(context.Context, string, string) (int, bool, error) { return 0, true, nil },
		Allow:    a.Sources.Teacher.Allow, Judge: apptest.Must(a.Gates.Open(t.Context(), style))(t).Process, Size: 16, Growth: 1,
	}
	forgotten := func(d schemas.Demonstration) bool {
		return slices.ContainsFunc(mistake, func(row corpus.Row) bool { return row.Stylized == d.Stylized })
	}
	drafted := apptest.Must(refresh.Refresh(t.Context(), "s"))(t)[0].(schemas.Pool)
	if !slices.ContainsFunc(drafted.Demonstrations, forgotten) {
		t.Fatalf("the refresh has drafted none of them: %+v", drafted)
	}
	apptest.Must(a.Forget.Forget(t.Context(), "s", "mistake.txt"))(t)
	check(t, topics.Demonstrations.Publish(t.Context(), a.Kafka, drafted))
	if pool := apptest.Must(a.Pairs.Demonstrations(t.Context(), "s"))(t); slices.ContainsFunc(pool.Demonstrations, forgotten) {
		t.Errorf("the pool is %+v", pool.Demonstrations)
	}

	apptest.Must(a.Pairs.Ingest(t.Context(), "s", mistake))(t)
	apptest.Must(a.Pipeline.Drain(t.Context(), "s"))(t)
	if pool := apptest.Must(a.Pairs.Demonstrations(t.Context(), "s"))(t); pool.Sentences <= len(kept) {
		t.Errorf("a later drafting is not taken: %+v", pool)
	}
}

func TestEachChangeOfAPairOutranksTheLast(t *testing.T) {
	a, rows := apptest.Open(t), apptest.Rows("a.tsv", 0, 1)
	imported := func(neutral string, changed int) {
		t.Helper()
		rows[0].Neutral = neutral
		n := apptest.Must(a.Pairs.Import(t.Context(), "s", schemas.OriginImported, rows))(t)
		if got := apptest.Must(a.Pairs.List(t.Context(), "s"))(t); n != changed || len(got) != 1 || got[0].Neutral != neutral {
			t.Errorf("%d changed, and the pairs are %+v", n, got)
		}
	}
	imported("First.", 1)
	imported("First.", 0)
	imported("Second.", 1)
	if done := apptest.Must(a.Forget.Forget(t.Context(), "s", "a.tsv"))(t); done.Pairs != 1 || len(apptest.Must(a.Pairs.List(t.Context(), "s"))(t)) != 0 {
		t.Errorf("forgot %+v", done)
	}
	imported("Second.", 1)
}

func TestAPairThatAPersonTurnsDownGoesAndNoOther(t *testing.T) {
	// The pool waits for all six, or it would be drafted from those that happen to be embedded first.
	a, rows := apptest.Open(t, append(apptest.Teacher(t), "curate.sentences=6", "curate.wait=1m")...), apptest.Rows("a.txt", 0, 6)
	apptest.Must(a.Pairs.Ingest(t.Context(), "s", rows))(t)
	apptest.Must(a.Pipeline.Drain(t.Context(), "s"))(t)
	drafts := apptest.Must(a.Pairs.Demonstrations(t.Context(), "s"))(t).Demonstrations
	origins := func(d schemas.Demonstration) (all []string) {
		for _, p := range apptest.Must(a.Pairs.List(t.Context(), "s"))(t) {
			if p.SentenceID == d.SentenceID {
				all = append(all, p.Origin)
			}
		}
		return all
	}
	apptest.Must(a.Pairs.Import(t.Context(), "s", schemas.OriginImported, []corpus.Row{{Stylized: drafts[0].Stylized, Neutral: "Other words."}}))(t)
	apptest.Must(a.Pairs.ImportDemonstrations(t.Context(), "s", []corpus.Row{{Stylized: drafts[0].Stylized, Neutral: drafts[0].Neutral, Status: schemas.ReviewRejected}}))(t)
	if got := origins(drafts[0]); !slices.Equal(got, []string{schemas.OriginImported}) {
		t.Errorf("a rejected draft leaves pairs of %q", got)
	}

	check(t, a.Pairs.Strike(t.Context(), "s", drafts[1].SentenceID, schemas.OriginTeacher))
	apptest.Must(a.Pipeline.Drain(t.Context(), "s"))(t)
	shown := slices.ContainsFunc(apptest.Must(a.Pairs.Demonstrations(t.Context(), "s"))(t).Demonstrations, func(d schemas.Demonstration) bool {
		return d.SentenceID == drafts[1].SentenceID && d.Status != schemas.ReviewRejected
	})
	if status := apptest.Must(a.Status.Of(t.Context(), "s"))(t); len(origins(drafts[1])) > 0 || shown || status.Pending > 0 || len(origins(drafts[2])) != 1 {
		t.Errorf("a struck pair leaves %q, is still shown: %t, and the status is %+v", origins(drafts[1]), shown, status)
	}
	if a.Pairs.Strike(t.Context(), "s", drafts[1].SentenceID, schemas.OriginTeacher) == nil {
		t.Error("it was struck twice")
	}
}
