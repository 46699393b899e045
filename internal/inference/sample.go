package inference

import (
	"context"
	"math"
	"math/rand/v2"
)

// Sampling draws each token from the likeliest few. A sentence's rewrite depends on the seed, and not on the sentences beside it.
type Sampling struct {
	TopK        int
	Temperature float64
	Seed        uint64
}

func (m *seq2seq) sample(ctx context.Context, sources [][]int64, s Sampling) ([][]hypothesis, error) {
	return inBatches(ctx, sources, forDecoding(1), func(batch [][]int64) ([][]hypothesis, error) {
		random := make([]*rand.Rand, len(batch))
		for i, source := range batch {
			var hash uint64
			for _, token := range source {
				hash = hash*1_000_003 + uint64(token)
			}
			random[i] = rand.New(rand.NewPCG(s.Seed, hash))
		}
		return m.stepwise(ctx, batch, s.TopK, never, func(source int, logProbs []float32) int { return draw(random[source], logProbs, s.Temperature) })
	})
}

// draw takes the largest after Gumbel noise, which needs no normalising.
func draw(random *rand.Rand, logProbs []float32, temperature float64) (chosen int) {
	top := math.Inf(-1)
	for i, logProb := range logProbs {
		if score := float64(logProb) - temperature*math.Log(random.ExpFloat64()); score > top {
			chosen, top = i, score
		}
	}
	return chosen
}
