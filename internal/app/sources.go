package app

import (
	"context"
	"slices"

	"github.com/idiolect/idiolect/internal/state/origins"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/internal/text/corpus"
	"github.com/idiolect/idiolect/schemas"
)

// These serve the commands that make pairs beside the stream. They use its gate and its topic.

const candidatesAtOnce = 512

// Verdicts counts what the gate made of some candidates.
type Verdicts struct {
	Passed   int
	Rejected map[string]int // by reason
}

func sentenceOf(style string, row corpus.Row) schemas.Sentence {
	return schemas.Sentence{ID: schemas.SentenceID(style, row.Stylized), Style: style, Text: row.Stylized, Source: row.Source()}
}

func firstOfEach(style string, rows []corpus.Row) (first []corpus.Row) {
	for _, row := range distinct(style, rows) {
		first = append(first, row)
	}
	return first
}

// judge returns each candidate's pair, which is zero if it is rejected. There is no second try.
func (a *App) judge(ctx context.Context, style string, candidates []schemas.Candidate, verdicts *Verdicts) (pairs []schemas.Pair, _ error) {
	gate, err := a.Gate(ctx, a.State.Styles.Known(style))
	if err != nil {
		return nil, err
	}
	gate.Retry = false
	events, err := gate.Process(ctx, candidates)
	for _, event := range events {
		pair, passed := event.(schemas.Pair)
		if pairs = append(pairs, pair); passed {
			verdicts.Passed++
		} else {
			verdicts.Rejected[event.(schemas.Rejection).Reason]++
		}
	}
	return pairs, err
}

// admit publishes the candidates that pass the gate, once mark has seen their pairs.
func (a *App) admit(ctx context.Context, style string, candidates []schemas.Candidate, mark func(schemas.Pair)) (Verdicts, error) {
	verdicts, bars, done := Verdicts{Rejected: map[string]int{}}, &listener{app: a}, 0
	defer bars.closeBar()
	for some := range slices.Chunk(candidates, candidatesAtOnce) {
		pairs, err := a.judge(ctx, style, some, &verdicts)
		pairs = slices.DeleteFunc(pairs, func(pair schemas.Pair) bool { return pair.SentenceID == "" })
		for _, pair := range pairs {
			mark(pair)
		}
		if err == nil {
			err = a.publishPairs(ctx, pairs, nil)
		}
		if err != nil {
			return verdicts, err
		}
		done += len(some)
		bars.advance("the gate", done, len(candidates))
	}
	return verdicts, nil
}

// publishPairs gives each pair its next revision. The new ones go first, so that an interruption loses none.
func (a *App) publishPairs(ctx context.Context, added, superseded []schemas.Pair) error {
	events := slices.Clone(added)
	for _, pair := range superseded {
		events = append(events, schemas.Pair{SentenceID: pair.SentenceID, Style: pair.Style, Origin: pair.Origin, Retracted: schemas.RetractedSuperseded})
	}
	if err := a.State.Ledger.Sync(ctx); err != nil {
		return err
	}
	for i, pair := range events {
		standing, err := a.State.Ledger.Find(ctx, pair.Style, origins.Entry(pair.SentenceID, pair.Origin))
		if err != nil {
			return err
		}
		events[i].Revision = standing.Revision + 1
	}
	return topics.Pairs.Publish(ctx, a.Kafka, events...)
}
