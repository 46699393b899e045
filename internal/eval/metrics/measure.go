// Package metrics scores text against text, and says how sure a score is.
package metrics

import (
	"math"
	"math/rand/v2"
	"slices"
)

const resamples = 1000

// Measure is a score of a corpus, kept as counts for each sentence so that it can be resampled.
type Measure struct {
	counts [][]float64
	total  func(sums []float64) float64
}

// Mean is the mean of a value for each sentence. A NaN is a sentence without one, and is left out.
func Mean(values []float64) Measure {
	m := Measure{total: func(sums []float64) float64 { return sums[0] / sums[1] }}
	for _, value := range values {
		if math.IsNaN(value) {
			m.counts = append(m.counts, []float64{0, 0})
		} else {
			m.counts = append(m.counts, []float64{value, 1})
		}
	}
	return m
}

// Share is that of the items that something holds for.
func Share[T any](items []T, holds func(T) bool) Measure {
	values := make([]float64, len(items))
	for i, item := range items {
		values[i] = indicator(holds(item))
	}
	return Mean(values)
}

// Perplexity is that of the whole corpus, from each sentence's negative log probability and tokens.
func Perplexity(nats []float64, tokens []int) Measure {
	m := Measure{total: func(sums []float64) float64 { return math.Exp(sums[0] / sums[1]) }}
	for i := range nats {
		m.counts = append(m.counts, []float64{nats[i], float64(tokens[i])})
	}
	return m
}

// Value is NaN if no sentence has a score.
func (m Measure) Value() float64 { return m.over(func(i int) int { return i }) }

// Sentences gives each sentence's score, as a corpus of one.
func (m Measure) Sentences() []float64 {
	values := make([]float64, len(m.counts))
	for i, counts := range m.counts {
		values[i] = m.total(counts)
	}
	return values
}

func (m Measure) over(pick func(int) int) float64 {
	if len(m.counts) == 0 {
		return math.NaN()
	}
	sums := make([]float64, len(m.counts[0]))
	for i := range m.counts {
		for j, count := range m.counts[pick(i)] {
			sums[j] += count
		}
	}
	return m.total(sums)
}

// Bootstrap is a score on each of 1,000 resamples of the sentences.
type Bootstrap []float64

// Bootstrap draws the same resamples for every measure of as many sentences, so two can be compared in pairs.
func (m Measure) Bootstrap() Bootstrap {
	random, values := rand.New(rand.NewPCG(1, 2)), make(Bootstrap, resamples)
	for i := range values {
		values[i] = m.over(func(int) int { return random.IntN(len(m.counts)) })
	}
	return values
}

// Minus is the paired bootstrap of a difference.
func (b Bootstrap) Minus(other Bootstrap) Bootstrap { return Differences(b, other) }

// Differences takes each of b from its like in a.
func Differences(a, b []float64) []float64 {
	differences := slices.Clone(a)
	for i := range differences {
		differences[i] -= b[i]
	}
	return differences
}

// Interval holds the middle 95% of the scores.
func (b Bootstrap) Interval() [2]float64 {
	sorted := slices.Sorted(slices.Values(slices.DeleteFunc(slices.Clone(b), math.IsNaN)))
	if len(sorted) == 0 {
		return [2]float64{math.NaN(), math.NaN()}
	}
	tail := len(sorted) / 40
	return [2]float64{sorted[tail], sorted[len(sorted)-1-tail]}
}

// Below is the share of the scores that are under a limit.
func (b Bootstrap) Below(limit float64) float64 {
	under := slices.DeleteFunc(slices.Clone(b), func(value float64) bool { return value >= limit })
	return float64(len(under)) / float64(len(b))
}
