package metrics

import (
	"context"
	"math"
	"slices"

	"github.com/idiolect/idiolect/internal/kmeans"
	"github.com/idiolect/idiolect/internal/text/prose"
)

// Copies is the share of outputs that differ from their input in nothing but case, spacing and punctuation.
func Copies(outputs, inputs []string) Measure {
	return each(outputs, inputs, func(output, input string) float64 { return indicator(prose.Same(output, input)) })
}

// AtLeast is the share of scores that reach a threshold.
func AtLeast(scores []float64, threshold float64) Measure {
	return Share(scores, func(score float64) bool { return score >= threshold })
}

// Joint is the score that decides promotion, from 0 to 1: for each sentence, the geometric mean of its chrF against
// the reference and its probability of the style. A copy of the input scores 0, and a sentence whose reference is
// itself a copy is left out. Without style scores it is chrF alone.
func Joint(inputs, outputs, references []string, style []float64) Measure {
	values := ChrF(outputs, references).Sentences()
	for i := range values {
		switch values[i] /= 100; {
		case prose.Same(references[i], inputs[i]):
			values[i] = math.NaN()
		case prose.Same(outputs[i], inputs[i]):
			values[i] = 0
		case style != nil:
			values[i] = math.Sqrt(values[i] * style[i])
		}
	}
	return Mean(values)
}

// GeometricMean is IMaT's overall score: of each output's style, its chrF against the input, and one over the logarithm of its perplexity.
func GeometricMean(inputs, outputs []string, style []float64, perplexity Measure) Measure {
	values := ChrF(outputs, inputs).Sentences()
	for i, p := range perplexity.Sentences() {
		values[i] = math.Cbrt(style[i] * values[i] / 100 / max(1, math.Log(p)))
	}
	return Mean(values)
}

// WordVectors gives the vectors of each text's words or tokens.
type WordVectors func(ctx context.Context, texts []string) ([][][]float32, error)

// Compare scores each text of a against its like in b.
func (embed WordVectors) Compare(ctx context.Context, a, b []string, score func(a, b [][]float32) float64) (scores []float64, _ error) {
	const chunk = 256 // bounds the vectors that are held
	for from := 0; from < len(a); from += chunk {
		to := min(from+chunk, len(a))
		vectors, err := embed(ctx, slices.Concat(a[from:to], b[from:to]))
		if err != nil {
			return nil, err
		}
		for i := range to - from {
			scores = append(scores, score(vectors[i], vectors[to-from+i]))
		}
	}
	return scores, nil
}

// BERTScore is the F-score of matching each token's unit vector with the nearest on the other side. The first and last
// tokens are special ones, which can be matched but are not scored.
func BERTScore(output, reference [][]float32) float64 {
	match := func(from, to [][]float32) (mean float64) {
		for _, vector := range from[1 : len(from)-1] {
			best := float32(-1)
			for _, other := range to {
				best = max(best, kmeans.Dot(vector, other))
			}
			mean += float64(best) / float64(len(from)-2)
		}
		return mean
	}
	if len(output) <= 2 || len(reference) <= 2 {
		return 0
	}
	return fScore(match(output, reference), match(reference, output), 1)
}

func indicator(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
