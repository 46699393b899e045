package inference

import (
	"context"
	"slices"
)

// biasedTokens is how many of the likeliest tokens a bias chooses among.
const biasedTokens = 12

// Decoding says how a generator's tokens are chosen. The zero value is greedy.
type Decoding struct {
	Beams    int
	Sampling *Sampling // if set, takes the place of the search
	// Bias, if set, changes the scores of the likeliest next tokens, which come as their log probabilities, best first.
	Bias func(source, output, tokens []int64, scores []float32)
	// Lost, if set, reports that no ending could make an output fit to serve. Greedy decoding then leaves it unended.
	Lost func(source, output []int64) bool
}

func (d Decoding) lost(source, output []int64) bool { return d.Lost != nil && d.Lost(source, output) }

// top is how many tokens a step must yield for a search that looks at some.
func (d Decoding) top(needed int) int {
	if d.Bias != nil {
		return max(needed, biasedTokens)
	}
	return needed
}

// next gives a row's likeliest next tokens, with their log probabilities and their scores.
func (d Decoding) next(b batch, row int, source, output []int64) (tokens []int64, logProbs, scores []float32) {
	if tokens, logProbs = b.next(row); d.Bias == nil {
		return tokens, logProbs, logProbs
	}
	scores = slices.Clone(logProbs)
	d.Bias(source, output, tokens, scores)
	return tokens, logProbs, scores
}

// Hypothesis is a decoded sequence, without the decoder's prefix and the end token.
type Hypothesis struct {
	Tokens   []int64
	LogProbs []float32 // of those and the end token, without any bias
	Score    float32   // the mean of its tokens' scores; set by beam search only
	Ended    bool      // false if it ran into the length limit, or was lost
}

// Next is the likeliest tokens at one place, best first, with their log probabilities.
type Next struct {
	Tokens   []int64
	LogProbs []float32
}

// decoder is what a search needs of either kind of generator.
type decoder interface {
	// start makes a batch with one row for each source, and room for so many beams. Its steps yield the top best next tokens.
	start(ctx context.Context, sources [][]int64, beams, top int) (batch, error)
	// outputLimit is the most tokens decoded for a source, counting the end token. A rewrite that needs more is taken to be a loop.
	outputLimit(source []int64) int
	end() int64
}

// batch is the state of some sentences between steps. Each that is left has the same number of consecutive rows, one for each of its beams.
type batch interface {
	// step runs the model on every row. Read the outcome with next, then call advance.
	step(ctx context.Context) error
	// next returns the likeliest next tokens of a row, best first, and their log probabilities.
	next(row int) ([]int64, []float32)
	// guessed reports whether the step has read a token as the row's next one already. If so, next now gives what follows that.
	guessed(row int, token int64) bool
	// advance keeps the given sentences, in increasing order. New row i continues old row rows[i] with tokens[i].
	advance(sentences, rows []int, tokens []int64)
	close()
}

// decode searches one batch.
func decode(ctx context.Context, m decoder, sources [][]int64, how Decoding) ([][]Hypothesis, error) {
	switch {
	case how.Sampling != nil:
		return stepwise(ctx, m, sources, how, how.Sampling.TopK, how.Sampling.draws(sources))
	case how.Beams > 1:
		return beamSearch(ctx, m, sources, how)
	}
	return stepwise(ctx, m, sources, how, 1, best)
}
