package inference

import (
	"context"
	"slices"
)

// draft guesses that an output goes on as its source does: a rewrite mostly repeats its input. Reading the weights is most
// of a step, so it checks a few guesses at little cost. Only those that the search itself then chooses are kept.
type draft struct {
	text    []int64
	at      int     // where the output has got to in the text
	guesses []int64 // that the last step read, and that the output has not reached
}

// ahead is a token that the output has yet to reach. The text's last stands in for those that it lacks.
func (d *draft) ahead(i int) int64 { return d.text[min(d.at+i, len(d.text)-1)] }

// guess sets the guesses for the next step.
func (d *draft) guess(count int) []int64 {
	d.guesses = make([]int64, count)
	for i := range d.guesses {
		d.guesses[i] = d.ahead(i)
	}
	return d.guesses
}

// confirm follows a token if it is the next guess.
func (d *draft) confirm(token int64) bool {
	if len(d.guesses) == 0 || d.guesses[0] != token {
		return false
	}
	d.guesses = d.guesses[1:]
	d.follow(token)
	return true
}

// follow goes on after a token of the output: where the text has it next or anywhere, and otherwise after the one that it replaced.
func (d *draft) follow(token int64) {
	if i := slices.Index(d.text[d.at:], token); i >= 0 {
		d.at += i + 1
		return
	}
	for i, own := range slices.Backward(d.text[:d.at]) {
		if own == token {
			d.at = i + 1
			return
		}
	}
	d.at = min(len(d.text), d.at+1)
}

// readingCost is the time that a step of a base takes to read its weights, in tokens multiplied.
const readingCost = 12

// luck counts how often a batch's drafts have had the next token.
type luck struct{ right, tried float64 }

func (l *luck) note(right bool) {
	if l.tried++; right {
		l.right++
	}
}

// worth is the number of guesses, up to the most, with which a step of so many rows takes the least time for each token that it gains.
func (l luck) worth(most, rows int) (guesses int) {
	chance := (l.right + 2) / (l.tried + 3)
	for gained, reach := 1.0, chance; guesses < most; guesses++ {
		if cost := float64(readingCost + rows*(1+guesses)); float64(rows)*gained >= cost*reach {
			break
		}
		gained, reach = gained+reach, reach*chance
	}
	return guesses
}

// compactGuesses is how many a compact model's step checks.
const compactGuesses = 4

// loneBatch is greedy decoding of one source by a compact model. The rows of a larger batch share one position, so they cannot each run ahead.
type loneBatch struct {
	*seq2seqBatch
	draft
}

func (d *loneBatch) step(ctx context.Context) error {
	tokens := slices.Concat(d.input.data, d.guess(min(compactGuesses, len(d.text)-d.at)))
	d.input = tensorOf(tokens, 1, len(tokens))
	return d.seq2seqBatch.step(ctx)
}

func (d *loneBatch) next(int) ([]int64, []float32) {
	end := len(d.tokenIDs.data) - len(d.guesses)
	return d.tokenIDs.data[end-1 : end], d.logProbs.data[end-1 : end]
}

func (d *loneBatch) guessed(_ int, token int64) bool { return d.confirm(token) }

// advance keeps the cache, but for the guesses that were wrong.
func (d *loneBatch) advance(_, _ []int, tokens []int64) {
	had := d.seen * d.model.HeadSize
	d.seen -= len(d.guesses)
	keep := d.seen * d.model.HeadSize
	d.past, d.present = d.present, d.past
	for _, t := range d.past {
		for head := 1; keep < had && head < d.model.Heads; head++ {
			copy(t.data[head*keep:], t.data[head*had:][:keep])
		}
		t.shape[2], t.data = int64(d.seen), t.data[:d.model.Heads*keep]
	}
	d.input = tensorOf(tokens, 1, 1)
	d.follow(tokens[0])
}
