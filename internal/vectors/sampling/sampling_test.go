package sampling

import (
	"context"
	"fmt"
	"testing"

	"github.com/idiolect/idiolect/vectorstore"
)

// counted counts the points that are read.
type counted struct {
	vectorstore.Store
	read int
}

func (c *counted) Scan(ctx context.Context, filter vectorstore.Filter, visit func(vectorstore.Point) error) error {
	return c.Store.Scan(ctx, filter, func(point vectorstore.Point) error { c.read++; return visit(point) })
}

func TestTheFirstSentencesCostNoMoreInALongHistory(t *testing.T) {
	store, err := vectorstore.OpenEmbedded(t.TempDir(), vectorstore.Space{Embedder: "e", Dimensions: 1})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = store.Close() }()
	points := make([]vectorstore.Point, 100)
	for i := range points {
		points[i] = vectorstore.Point{ID: fmt.Sprint(i), Style: "s", Kind: vectorstore.KindSentence, Text: "Aye.", Vector: []float32{1}}
	}
	if err := store.Upsert(t.Context(), points); err != nil {
		t.Fatal(err)
	}
	for asked, want := range map[int]int{5: 5, 500: 100} {
		c := &counted{Store: store}
		if texts, err := First(t.Context(), c, "s", asked); err != nil || len(texts) != want || c.read != want {
			t.Errorf("asked for %d, it gave %d and read %d: %v", asked, len(texts), c.read, err)
		}
	}
}
