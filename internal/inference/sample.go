package inference

import (
	"math"
	"math/rand/v2"
)

// Sampling draws each token from the likeliest few. A sentence's rewrite depends on the seed, and not on the sentences beside it.
type Sampling struct {
	TopK        int
	Temperature float64
	Seed        uint64
}

// draws gives each source its own random numbers.
func (s Sampling) draws(sources [][]int64) func(source int, scores []float32) int {
	random := make([]*rand.Rand, len(sources))
	for i, source := range sources {
		var hash uint64
		for _, token := range source {
			hash = hash*1_000_003 + uint64(token)
		}
		random[i] = rand.New(rand.NewPCG(s.Seed, hash))
	}
	return func(source int, scores []float32) int { return draw(random[source], scores, s.Temperature) }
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
