package synthesize

import (
	"context"
	"slices"

	"github.com/idiolect/idiolect/internal/kmeans"
	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/vectorstore"
)

// novel returns the answers that are worth keeping, and counts the others in the round.
func (p *Processor) novel(ctx context.Context, last schemas.Synthesis, answers []string, round schemas.Synthesis) (kept []string, _ error) {
	answers = slices.DeleteFunc(answers, func(text string) bool {
		switch {
		case schemas.CheckText(text) != nil || prose.Letters(text) == "":
			round.Dropped["unusable"]++
		case p.Deny.forbids(text):
			round.Dropped["denied"]++
		default:
			return false
		}
		return true
	})
	if err := p.store(ctx, last); err != nil {
		return nil, err
	}
	vectors, err := p.Embedder.Embed(ctx, answers)
	if err != nil {
		return nil, err
	}
	matches, err := p.Store.Search(ctx, vectorstore.Filter{Style: round.Style}, vectors, 1)
	if err != nil {
		return nil, err
	}
	var keptVectors [][]float32
	for i, vector := range vectors {
		stored := len(matches[i]) > 0 && float64(matches[i][0].Score) > p.MaxSimilarity
		if stored || slices.ContainsFunc(keptVectors, func(other []float32) bool { return float64(kmeans.Dot(vector, other)) > p.MaxSimilarity }) {
			round.Dropped["duplicate"]++
		} else {
			kept, keptVectors = append(kept, answers[i]), append(keptVectors, vector)
		}
	}
	return kept, nil
}

// store does not wait for the embed stage, which may be far behind, to make a round searchable.
func (p *Processor) store(ctx context.Context, round schemas.Synthesis) error {
	vectors, err := p.Embedder.Embed(ctx, round.Sentences)
	if err != nil {
		return err
	}
	points := make([]vectorstore.Point, len(vectors))
	for i, text := range round.Sentences {
		points[i] = vectorstore.Point{ID: schemas.SentenceID(round.Style, text), Style: round.Style, Kind: vectorstore.KindSynthetic, Text: text, Vector: vectors[i]}
	}
	return p.Store.Upsert(ctx, points)
}
