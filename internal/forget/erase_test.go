package forget_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/idiolect/idiolect/internal/model"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/internal/testkit/apptest"
	"github.com/idiolect/idiolect/internal/testkit/qdranttest"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
	"github.com/idiolect/idiolect/vectorstore"
)

func TestWhatAnotherSourceOrStyleAlsoHasStays(t *testing.T) {
	t.Parallel()
	ctx, h := t.Context(), newHome(t, apptest.Teacher(t)...)
	diary, book := apptest.Rows("diary.txt", 0, 12), apptest.Rows("book.tsv", 0, 1)
	book[0].Neutral = "This is how the book words it."
	apptest.Must(h.Pairs.Ingest(ctx, "me", diary))(t)
	apptest.Must(h.Pipeline.Drain(ctx, "me"))(t)
	h.add(book)
	apptest.Must(h.Pairs.Import(ctx, "you", schemas.OriginImported, diary[1:2]))(t)
	h.forget("diary.txt")
	apptest.Must(h.Pairs.Ingest(ctx, "me", apptest.Rows("letter.txt", 2, 3)))(t)
	apptest.Must(h.Pipeline.Drain(ctx, "me"))(t)
	check(t, h.Pairs.Correct(ctx, schemas.Correction{Style: "me", Input: "Is this the way home?", Output: "Lies home this way?"}))

	report := h.erase("diary.txt")
	h.erase("corrections")
	all := h.everything()
	for i, row := range diary {
		if strings.Contains(all, row.Stylized) != (i < 3) || strings.Contains(all, row.Neutral) != (i == 1 || i == 2) {
			t.Errorf("line %d is wrongly there, or wrongly gone", i)
		}
	}
	yours := apptest.Must(h.Pairs.List(ctx, "you"))(t)
	if h.pairs() != 2 || len(yours) != 1 || report.Others != 1 || report.Shared == 0 || strings.Contains(all, "way home") || strings.Contains(all, "diary.txt:5") {
		t.Errorf("the pairs are %d and %+v, after %+v", h.pairs(), yours, report)
	}
}

func TestWhatContinuesFromAPrunedCheckpointIsErasedToo(t *testing.T) {
	t.Parallel()
	h, ctx := newHome(t, "checkpoints.keep=0"), t.Context()
	book := apptest.Rows("book.tsv", 0, 2)
	book[0].Neutral = "This is how the book words it."
	h.add(apptest.Rows("diary.tsv", 0, 1))
	first := h.train()
	h.add(book)
	second := h.publish(schemas.Checkpoint{Job: "me-0002", Model: "me", Data: h.begin().Data, At: 1000, Settings: map[string]string{"started_from": first}})
	if pruned := apptest.Must(h.Catalog.Prune(ctx, model.Pruning{}))(t); len(pruned) != 1 || pruned[0].ID != first {
		t.Fatalf("pruned %+v", pruned)
	}
	third := h.train()
	job := h.begin()
	workspace, release, err := h.Catalog.Library.Store.Workspace(ctx, schemas.Checkpoint{Model: "me", Job: job.ID, Digest: job.Digest, Kind: schemas.KindGenerator})
	check(t, err)
	check(t, os.MkdirAll(workspace, 0o700))
	check(t, os.WriteFile(filepath.Join(workspace, "state"), []byte("an interrupted job's weights"), 0o600))
	release(true)

	report := h.erase("diary.tsv")
	if _, err := os.Stat(workspace); !slices.Equal(slices.Sorted(slices.Values(report.Checkpoints)), []string{first, second, third}) || err == nil {
		t.Errorf("erased %v, and the job's folder gives %v", report.Checkpoints, err)
	}
}

func TestNoRequestEchoOrDeadLetterKeepsIt(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	h := newHome(t, "bind.shop.topic=reviews", "bind.shop.style=me", "bind.shop.results=reviews.out")
	diary, book := apptest.Rows("diary.tsv", 0, 2), apptest.Rows("book.tsv", 2, 3)
	diary[0].Stylized, diary[1].Stylized = "I reckon Keeper hid the quillfeather in the box.", "Pilot lied."
	h.add(slices.Concat(diary, book))
	stays := schemas.Sentence{ID: schemas.SentenceID("me", book[0].Stylized), Style: "me", Text: book[0].Stylized}
	check(t, topics.Replies.Publish(ctx, h.Kafka, schemas.Reply{SentenceID: stays.ID, Style: "me", Text: "As before: " + diary[0].Stylized}))
	check(t, topics.Rejected.Publish(ctx, h.Kafka, schemas.Rejection{Sentence: stays, Reason: "rambling", Neutral: "As before: " + diary[0].Stylized}))
	check(t, topics.TransferRequests.Publish(ctx, h.Kafka,
		schemas.TransferRequest{ID: "1", Style: "me", Text: "I reckon Keeper hid the quillfeather\nin the box."},
		schemas.TransferRequest{ID: "2", Style: "me", Text: "He said so. Pilot lied. We left."},
		schemas.TransferRequest{ID: "3", Style: "you", Text: "Theirs stays."}))
	check(t, topics.TransferResults.Publish(ctx, h.Kafka, schemas.TransferResult{ID: "1", Style: "me", Text: "The quillfeather, Keeper hid it."}))
	check(t, topics.Dead.Publish(ctx, h.Kafka,
		schemas.DeadLetter{Stage: "serve.bind.shop", Topic: "/reviews", Value: []byte("quillfeather")},
		schemas.DeadLetter{Stage: "serve.bind.gone", Topic: "/orders", Style: "me", Value: []byte("quillfeather")},
		schemas.DeadLetter{Stage: "serve.bind.any", Topic: "/mail", Value: []byte(`{"voice": "me", "body": "quillfeather"`)},
		schemas.DeadLetter{Stage: "serve.bind.theirs", Topic: "/notes", Style: "you", Value: []byte("me")}))

	h.erase("diary.tsv")
	var letters []string
	check(t, topics.Dead.Scan(ctx, h.Kafka, func(l schemas.DeadLetter, _ streams.Record) error { letters = append(letters, l.Topic); return nil }))
	if all := h.everything(); strings.Contains(all, "quillfeather") || strings.Contains(all, "Pilot") || !strings.Contains(all, "Theirs stays.") ||
		!strings.Contains(all, "rambling") || !slices.Equal(letters, []string{"/notes"}) {
		t.Errorf("the topics hold\n%s", all)
	}
}

func TestTheCollectionsOfEarlierEmbeddersAreCleaned(t *testing.T) {
	t.Parallel()
	ctx, url := t.Context(), qdranttest.Start(t)
	h, diary := newHome(t, "qdrant.url="+url), apptest.Rows("diary.tsv", 0, 1)
	space, id := vectorstore.Space{Embedder: "earlier", Dimensions: 2}, schemas.SentenceID("me", diary[0].Stylized)
	prefix := strings.ReplaceAll(h.Settings.KafkaPrefix, ".", "-")
	name := prefix + space.Embedder
	stores := func() []vectorstore.Store {
		return []vectorstore.Store{
			apptest.Must(vectorstore.OpenEmbedded(filepath.Join(h.Pipeline.Home, "vectors", name), space))(t),
			apptest.Must(vectorstore.OpenQdrant(ctx, vectorstore.QdrantConfig{URL: url, Collection: name}, space))(t),
			apptest.Must(vectorstore.OpenQdrant(ctx, vectorstore.QdrantConfig{URL: url, Collection: prefix + "theirs-earlier"}, space))(t),
		}
	}
	h.add(diary)
	h.forget("diary.tsv")
	for _, store := range stores() {
		check(t, store.Upsert(ctx, []vectorstore.Point{{ID: id, Style: "me", Kind: vectorstore.KindSentence, Text: diary[0].Stylized, Vector: []float32{1, 0}}}))
		check(t, store.Close())
	}
	h.erase("diary.tsv")
	for i, store := range stores() {
		if left := apptest.Must(store.Count(ctx, vectorstore.Filter{Style: "me"}))(t); left != []int{0, 0, 1}[i] {
			t.Errorf("store %d has %d points", i, left)
		}
		check(t, store.Close())
	}
}
