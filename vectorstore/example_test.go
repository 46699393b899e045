package vectorstore_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/idiolect/idiolect/vectorstore"
)

func Example() {
	dir, err := os.MkdirTemp("", "vectors")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	store, err := vectorstore.OpenEmbedded(dir, vectorstore.Space{Embedder: "compass", Dimensions: 2})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = store.Close() }()

	ctx := context.Background()
	err = store.Upsert(ctx, []vectorstore.Point{
		{ID: "1", Style: "sailor", Kind: vectorstore.KindSentence, Text: "Due north.", Vector: []float32{0, 1}},
		{ID: "2", Style: "sailor", Kind: vectorstore.KindSentence, Text: "Due east.", Vector: []float32{1, 0}},
	})
	if err != nil {
		log.Fatal(err)
	}
	matches, err := store.Search(ctx, vectorstore.Filter{Style: "sailor"}, [][]float32{{3, 4}}, 1)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s %.1f\n", matches[0][0].Text, matches[0][0].Score)
	// Output: Due north. 0.8
}
