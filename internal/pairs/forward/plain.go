package forward

import (
	"maps"
	"slices"
	"sync"

	"github.com/idiolect/idiolect/internal/state/origins"
	"github.com/idiolect/idiolect/internal/text/corpus"
	"github.com/idiolect/idiolect/internal/text/everyday"
	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/schemas"
)

// The first round is small, so that a bad teacher costs little.
const firstRound, laterRounds = 64, 512

// MeanBytes is about that of a bundled sentence in a voice.
const MeanBytes = 60

// source is what the bundled sentences have in place of a file's name.
const source = "everyday"

var bundled = sync.OnceValue(func() (rows []corpus.Row) {
	plain, _ := everyday.Sentences()
	for i, text := range plain {
		rows = append(rows, corpus.Row{Place: corpus.Place{File: source, Line: i + 1}, Stylized: text})
	}
	return shuffled(rows)
})

// shuffled puts the distinct rows in the order of their hashes, so that the first few are a fair sample.
func shuffled(rows []corpus.Row) []corpus.Row {
	byHash := map[string]corpus.Row{}
	for _, row := range slices.Backward(rows) {
		byHash[schemas.SentenceID("", row.Stylized)] = row
	}
	rows = nil
	for _, hash := range slices.Sorted(maps.Keys(byHash)) {
		rows = append(rows, byHash[hash])
	}
	return rows
}

// round is some sentences that are asked about together, and by which the teacher is judged.
type round struct {
	open   []corpus.Row
	paired int // how many others have a pair from an earlier run
}

// examined has the letters of the sentences that a model is examined on, and so must not learn.
func examined(current []schemas.Pair) map[string]bool {
	letters := map[string]bool{}
	_, exam := everyday.Sentences()
	for _, text := range exam {
		letters[prose.Letters(text)] = true
	}
	for _, pair := range current {
		if origins.Of(pair.Origin).Authored && prose.HeldOut(pair.Stylized) {
			letters[prose.Letters(pair.Neutral)] = true
		}
	}
	return letters
}

// inRounds leaves out the sentences that a model is examined on. A sentence stays in its round
// whichever others are done, so a later run judges a failing teacher by the replies that it has.
func inRounds(style string, rows []corpus.Row, current []schemas.Pair) (rounds []round, open int) {
	paired, examined := map[string]bool{}, examined(current)
	for _, pair := range current {
		if pair.Origin == schemas.OriginForward {
			paired[pair.SentenceID] = true
		}
	}
	first := min(firstRound, len(rows))
	for _, some := range slices.AppendSeq([][]corpus.Row{rows[:first]}, slices.Chunk(rows[first:], laterRounds)) {
		var r round
		for _, row := range some {
			if paired[schemas.SentenceID(style, row.Stylized)] {
				r.paired++
			} else if !examined[prose.Letters(row.Stylized)] {
				r.open = append(r.open, row)
			}
		}
		if len(r.open) > 0 {
			rounds, open = append(rounds, r), open+len(r.open)
		}
	}
	return rounds, open
}
