// Package rerank scores rewrites by style and meaning, and chooses among a generator's candidates.
package rerank

import (
	"context"
	"errors"
	"math"

	"github.com/idiolect/idiolect/internal/kmeans"
	"github.com/idiolect/idiolect/internal/restyle"
	"github.com/idiolect/idiolect/internal/text/prose"
)

// The weights beside a candidate's mean log probability. They have the best BLEU on Shakespeare's validation lines among those that reach the real lines' style accuracy.
const (
	styleWeight   = 0.2
	meaningWeight = 0.5
)

// ErrNoClassifier is why candidates cannot be reranked yet.
var ErrNoClassifier = errors.New("reranking needs a classifier, which a style gets from a job with 100 pairs whose sides differ: ask for one candidate")

// Judges are the models that score a rewrite.
type Judges struct {
	// Style gives each text's probability of the style, or no scores while there is no classifier.
	Style func(ctx context.Context, texts []string) ([]float64, error)
	Embed func(ctx context.Context, texts []string) ([][]float32, error)
}

// Scores gives each rewrite's probability of the style, if there is a classifier, and its cosine similarity to its source.
func (j Judges) Scores(ctx context.Context, sources, rewrites []string) (style, similarity []float64, err error) {
	texts, place := append([]string(nil), rewrites...), map[string]int{}
	for _, source := range sources {
		if _, seen := place[source]; !seen {
			place[source], texts = len(texts), append(texts, source)
		}
	}
	vectors, err := j.Embed(ctx, texts)
	if err != nil {
		return nil, nil, err
	}
	for i, source := range sources {
		similarity = append(similarity, float64(kmeans.Dot(vectors[i], vectors[place[source]])))
	}
	style, err = j.Style(ctx, prose.Each(rewrites, prose.Plain))
	return style, similarity, err
}

// Choose is an restyle.Options' Rerank.
func (j Judges) Choose(ctx context.Context, choices []restyle.Choice) ([]int, error) {
	var sources, rewrites []string
	for _, choice := range choices {
		for _, text := range choice.Texts {
			sources, rewrites = append(sources, choice.Source), append(rewrites, text)
		}
	}
	style, similarity, err := j.Scores(ctx, sources, rewrites)
	if err != nil {
		return nil, err
	}
	if style == nil {
		return nil, ErrNoClassifier
	}
	best, at := make([]int, len(choices)), 0
	for i, choice := range choices {
		top := math.Inf(-1)
		for c, logProb := range choice.LogProbs {
			if score := logProb + styleWeight*math.Log(max(style[at], 1e-6)) + meaningWeight*similarity[at]; score > top {
				best[i], top = c, score
			}
			at++
		}
	}
	return best, nil
}
