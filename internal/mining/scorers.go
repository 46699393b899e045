package mining

import (
	"context"
	"math"

	"github.com/idiolect/idiolect/internal/eval/metrics"
	"github.com/idiolect/idiolect/internal/model/rerank"
	"github.com/idiolect/idiolect/internal/text/prose"
)

// Scorer says how good each stylized text is as the rewrite of its neutral one. More is better.
type Scorer func(ctx context.Context, neutral, stylized []string) ([]float64, error)

// Movers scores by the negative of the Word Mover's Distance, as the paper does. Nothing beats a copy.
func Movers(vectors metrics.WordVectors) Scorer {
	return func(ctx context.Context, neutral, stylized []string) ([]float64, error) {
		return vectors.Compare(ctx, neutral, stylized, func(a, b [][]float32) float64 { return -moversDistance(a, b) })
	}
}

// Joint scores by the geometric mean of style, meaning and fluency: the classifier's probability, the two
// sides' similarity, and one over the logarithm of the perplexity. A copy scores 0.
func Joint(judges rerank.Judges, surprise func(ctx context.Context, texts []string) (nats []float64, tokens []int, err error)) Scorer {
	return func(ctx context.Context, neutral, stylized []string) ([]float64, error) {
		style, similarity, err := judges.Scores(ctx, neutral, stylized)
		if err != nil {
			return nil, err
		}
		nats, tokens, err := surprise(ctx, stylized)
		if err != nil {
			return nil, err
		}
		scores := metrics.Perplexity(nats, tokens).Sentences()
		for i, perplexity := range scores {
			if scores[i] = 0; !prose.Same(neutral[i], stylized[i]) {
				scores[i] = math.Cbrt(style[i] * max(0, similarity[i]) / max(1, math.Log(perplexity)))
			}
		}
		return scores, nil
	}
}
