package restyle

import "slices"

// The push's sizes, in nats.
const (
	plausible   = 3.9 // a token that is further below the likeliest, at under 2% of its probability, is left alone
	oddsWeight  = 0.5
	mostOdds    = 3
	newWordGain = 0.5 // for an author's token that the source lacks
	enoughVoice = 3   // the log odds of new words at which the push has faded out
	firstShare  = 0.4 // or every sentence would open with the author's favourite word
)

// A beam search seeks out whatever the push rewards, so it gets less.
const beamPush, detourPush = 0.5, 1

// push leans a decoder towards the tokens that the author uses more than the neutral sides do, by their log odds, and away from the
// others. A token that the output already has gains nothing, or the student would loop. The push fades as the output
// gains the author's words: one that has its voice already is only broken by more.
func push(odds map[int64]float32, size float32, boldness float64) func(source, output, tokens []int64, scores []float32) {
	return func(source, output, tokens []int64, scores []float32) {
		var voice float32
		for i, token := range output {
			if !slices.Contains(source, token) {
				voice += max(0, authorlike(odds, output[i:i+1]))
			}
		}
		floor, weight := scores[0]-plausible, size*float32(1+boldness)*max(0, 1-voice/(enoughVoice*float32(1+max(0, boldness))))
		for i, token := range tokens {
			if scores[i] < floor || slices.Contains(output, token) {
				continue
			}
			gain := oddsWeight * authorlike(odds, tokens[i:i+1])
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

// authorlike adds up some tokens' log odds.
func authorlike(odds map[int64]float32, tokens []int64) (sum float32) {
	for _, token := range tokens {
		sum += max(-mostOdds, min(mostOdds, odds[token]))
	}
	return sum
}
