package restyle

import (
	"os"
	"slices"
	"strconv"
)

func knob(n string, d float64) float32 {
	if v, err := strconv.ParseFloat(os.Getenv(n), 64); err == nil {
		return float32(v)
	}
	return float32(d)
}

var (
	plausible   = knob("FLOOR", 3.9)
	oddsWeight  = knob("ODDS", 0.5)
	mostGain    = knob("CAP", 1.5)
	newWordGain = knob("NEW", 0.5)
	firstShare  = knob("FIRST", 0.4)
)

func push(odds map[int64]float32, weight float32) func(source, output, tokens []int64, scores []float32) {
	return func(source, output, tokens []int64, scores []float32) {
		floor := scores[0] - plausible
		for i, token := range tokens {
			if scores[i] < floor || slices.Contains(output, token) {
				continue
			}
			gain := max(-mostGain, min(mostGain, oddsWeight*odds[token]))
			if gain > 0 && !slices.Contains(source, token) {
				gain += newWordGain
			}
			if len(output) == 0 {
				gain *= firstShare
			}
			scores[i] += weight * gain
		}
	}
}
