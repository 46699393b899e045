package restyle

import "slices"

// The push's sizes, in nats.
const (
	plausible   = 3.9 // a token that is further below the likeliest, at under 2% of its probability, is left alone
	oddsWeight  = 0.5
	mostGain    = 1.5
	newWordGain = 0.5 // for an author's token that the source lacks
	firstShare  = 0.4 // or every sentence would open with the author's favourite word
)

// push leans a decoder towards the tokens that the author uses more than the neutral sides do, by their log odds, and away from the
// others. A token that the output already has gains nothing, or the student would loop.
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
