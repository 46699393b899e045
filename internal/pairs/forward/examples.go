package forward

import (
	"cmp"
	"context"
	"slices"

	"github.com/idiolect/idiolect/internal/kmeans"
	"github.com/idiolect/idiolect/internal/pairs"
	"github.com/idiolect/idiolect/internal/state/origins"
	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/schemas"
)

// mostExamples bounds the pairs that are searched.
const mostExamples = 2000

type embedder interface {
	Embed(ctx context.Context, texts []string) ([][]float32, error)
}

// examples are the author's pairs that the teacher may be shown, found by their neutral sides. The vector store will not
// do for that: it has only the stylized sides, none of imported or mined pairs, and in a home only one process at a time.
type examples struct {
	embedder embedder
	all      []schemas.Demonstration
	vectors  [][]float32
}

// newExamples leaves out held-out pairs, which would leak into training, and those that the teacher should not take after.
func newExamples(ctx context.Context, embedder embedder, authored []schemas.Pair) (e *examples, err error) {
	e = &examples{embedder: embedder}
	var neutral []string
	for _, pair := range slices.SortedFunc(slices.Values(authored), func(a, b schemas.Pair) int { return cmp.Compare(a.SentenceID, b.SentenceID) }) {
		if len(e.all) < mostExamples && !prose.HeldOut(pair.Stylized) && !copied(pair.Neutral, pair.Stylized) && !origins.Loose(pair) {
			d := schemas.Demonstration{SentenceID: pair.SentenceID, Stylized: prose.Tidy(pair.Stylized), Neutral: prose.Tidy(pair.Neutral)}
			e.all, neutral = append(e.all, d), append(neutral, d.Neutral)
		}
	}
	e.vectors, err = embedder.Embed(ctx, neutral)
	return e, err
}

// nearest returns up to n for each text, the nearest last. It returns nil if there is none to show.
func (e *examples) nearest(ctx context.Context, texts []string, n int, gone pairs.Gone) ([][]schemas.Demonstration, error) {
	var order []int
	for i, d := range e.all {
		if !gone[d.SentenceID] {
			order = append(order, i)
		}
	}
	vectors, err := e.embedder.Embed(ctx, texts)
	if err != nil || len(order) == 0 {
		return nil, err
	}
	shown, similarity := make([][]schemas.Demonstration, len(texts)), make([]float32, len(e.all))
	for t, vector := range vectors {
		for _, i := range order {
			similarity[i] = kmeans.Dot(vector, e.vectors[i])
		}
		slices.SortFunc(order, func(a, b int) int { return cmp.Compare(similarity[a], similarity[b]) })
		for _, i := range order[max(0, len(order)-n):] {
			shown[t] = append(shown[t], e.all[i])
		}
	}
	return shown, nil
}
