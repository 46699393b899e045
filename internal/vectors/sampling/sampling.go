// Package sampling takes a fair sample of a style's sentences from the vector store.
package sampling

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/idiolect/idiolect/vectorstore"
)

// Store is the part of a vector store that is sampled.
type Store interface {
	Count(ctx context.Context, filter vectorstore.Filter) (int, error)
	Scan(ctx context.Context, filter vectorstore.Filter, visit func(vectorstore.Point) error) error
}

// Count returns how many of the author's sentences a style has.
func Count(ctx context.Context, store Store, style string) (int, error) {
	return store.Count(ctx, vectorstore.Filter{Style: style, Kind: vectorstore.KindSentence})
}

// Sentences returns up to n of the author's sentences, and how many there are. They are those with the lowest ids,
// which are hashes, so every process draws the same.
func Sentences(ctx context.Context, store Store, style string, n int) (points []vectorstore.Point, total int, err error) {
	trim := func() {
		slices.SortFunc(points, func(a, b vectorstore.Point) int { return strings.Compare(a.ID, b.ID) })
		points = points[:min(len(points), n)]
	}
	err = store.Scan(ctx, vectorstore.Filter{Style: style, Kind: vectorstore.KindSentence}, func(point vectorstore.Point) error {
		if points, total = append(points, point), total+1; len(points) == 2*n {
			trim()
		}
		return nil
	})
	trim()
	return points, total, err
}

var errEnough = errors.New("enough")

// First returns the texts of up to n of the author's sentences, in the store's own order. Unlike Sentences, it does not read the rest.
func First(ctx context.Context, store Store, style string, n int) (texts []string, _ error) {
	err := store.Scan(ctx, vectorstore.Filter{Style: style, Kind: vectorstore.KindSentence}, func(point vectorstore.Point) error {
		if texts = append(texts, point.Text); len(texts) == n {
			return errEnough
		}
		return nil
	})
	if errors.Is(err, errEnough) {
		return texts, nil
	}
	return texts, err
}
