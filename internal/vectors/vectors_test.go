package vectors_test

import (
	"context"
	"slices"
	"sync"
	"testing"

	"github.com/idiolect/idiolect/internal/app"
	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/internal/testkit"
	"github.com/idiolect/idiolect/internal/testkit/apptest"
	"github.com/idiolect/idiolect/internal/vectors"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/vectorstore"
)

var check = testkit.Check

func open(t *testing.T) (*app.App, *vectors.Spaces, vectors.Space) {
	a := apptest.Open(t)
	check(t, a.Styles.Declare(t.Context(), "s", []string{"Thou art here."}))
	spaces := &vectors.Spaces{Kafka: a.Kafka, Ledger: a.Styles.Ledger, Styles: a.Styles.Styles, Settings: a.Settings.Qdrant, Prefix: a.Settings.KafkaPrefix, Library: a.Catalog.Library, Home: a.Pipeline.Home}
	return a, spaces, apptest.Must(spaces.Open(t.Context(), a.Styles.Known("s")))(t)
}

func TestTheStoreEndsAsTheLatestRevisionSaysInAnyOrder(t *testing.T) {
	a, _, space := open(t)
	orders := [][]int{{0, 1}, {1, 0}, {0, 1, 0}, {0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}}
	for i, row := range apptest.Rows("", 0, len(orders)) {
		revision := func(n int) schemas.Sentence {
			return schemas.Sentence{Style: "s", Text: row.Stylized, Revision: n, Retracted: n == 1}
		}
		latest := slices.Max(orders[i])
		for n := range latest + 1 {
			check(t, topics.Sentences.Publish(t.Context(), a.Kafka, revision(n)))
		}
		for _, n := range orders[i] {
			apptest.Must(space.Embed(t.Context(), []schemas.Sentence{revision(n)}))(t)
		}
		if holds(t, space, row.Stylized) != (latest == 2) {
			t.Errorf("after the revisions %v, of which 1 retracts, it is stored: %v", orders[i], latest != 2)
		}
	}
}

func TestARefillBringsBackAllButTheForgotten(t *testing.T) {
	a, spaces, space := open(t)
	rows := apptest.Rows("", 0, 20)
	apptest.Must(a.Pairs.Ingest(t.Context(), "s", rows))(t)
	check(t, topics.Sentences.Publish(t.Context(), a.Kafka, schemas.Sentence{Style: "s", Text: rows[0].Stylized, Revision: 1, Retracted: true}))
	all := vectorstore.Filter{Style: "s", Kind: vectorstore.KindSentence}
	if _, err := spaces.Refilled(space).Count(t.Context(), all); !fault.Passes(err) {
		t.Fatalf("counting an empty store gave %v", err)
	}
	ctx, stop := context.WithCancel(t.Context())
	var keeping sync.WaitGroup
	keeping.Go(func() { spaces.KeepFull(ctx) })
	defer keeping.Wait()
	defer stop()
	testkit.Eventually(t, "the refill", func() bool {
		count, err := spaces.Refilled(space).Count(t.Context(), all)
		if err == nil && (count != 19 || holds(t, space, rows[0].Stylized)) {
			t.Errorf("%d sentences are stored", count)
		}
		return err == nil
	})
}

func TestASyntheticSentenceIsLostOnlyIfItHasNoVector(t *testing.T) {
	a, spaces, space := open(t)
	var sentences []schemas.Sentence
	for i, row := range apptest.Rows("", 0, 6) {
		sentences = append(sentences, schemas.Sentence{Style: "s", Text: row.Stylized, Synthetic: i >= 3})
	}
	check(t, topics.Sentences.Publish(t.Context(), a.Kafka, sentences...))
	tallies, _, err := spaces.Ledger.Tallies(t.Context())
	check(t, err)
	for _, embedded := range []int{2, 4, 6} {
		apptest.Must(space.Embed(t.Context(), sentences[:embedded]))(t)
		if lacking := apptest.Must(vectors.Lacking(space, t.Context(), "s", tallies["s"]))(t); lacking != 6-embedded {
			t.Errorf("with %d of 6 stored, %d are lacking", embedded, lacking)
		}
	}
}

func holds(t *testing.T, space vectors.Space, text string) (found bool) {
	check(t, space.Store.Scan(t.Context(), vectorstore.Filter{Style: "s", Kind: vectorstore.KindSentence}, func(p vectorstore.Point) error {
		found = found || p.Text == text
		return nil
	}))
	return found
}
