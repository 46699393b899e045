package app

import (
	"context"
	"slices"

	"github.com/idiolect/idiolect/internal/corpus"
	"github.com/idiolect/idiolect/internal/topics"
	"github.com/idiolect/idiolect/schemas"
)

// poolChunk keeps an event of the longest demonstrations under Kafka's size limit.
const poolChunk = 50

// Ingest enqueues the sentences that a style does not have yet, and returns how many those are.
func (a *App) Ingest(ctx context.Context, style string, rows []corpus.Row) (int, error) {
	if err := a.declareStyle(ctx, style); err != nil {
		return 0, err
	}
	if err := a.State.Ledger.Sync(ctx); err != nil {
		return 0, err
	}
	var sentences []schemas.Sentence
	for id, row := range distinct(style, rows) {
		if _, collected, err := a.State.Ledger.Find(ctx, style, id); err != nil {
			return 0, err
		} else if !collected {
			sentences = append(sentences, schemas.Sentence{ID: id, Style: style, Text: row.Stylized, Source: row.Source()})
		}
	}
	return len(sentences), topics.Sentences.Publish(ctx, a.Kafka, sentences...)
}

// ImportPairs publishes the pairs that are new, or whose neutral side has changed, and returns how many those are.
func (a *App) ImportPairs(ctx context.Context, style string, rows []corpus.Row) (int, error) {
	if err := a.declareStyle(ctx, style); err != nil {
		return 0, err
	}
	current, err := a.State.Pairs.Current(ctx, style)
	if err != nil {
		return 0, err
	}
	imported := map[string]schemas.Pair{}
	for _, pair := range current {
		if pair.Origin == schemas.OriginImported {
			imported[pair.SentenceID] = pair
		}
	}
	var pairs []schemas.Pair
	for id, row := range distinct(style, rows) {
		pair := schemas.Pair{SentenceID: id, Style: style, Origin: schemas.OriginImported, Neutral: row.Neutral, Stylized: row.Stylized, Source: row.Source()}
		if old, known := imported[id]; known {
			if old.Neutral == pair.Neutral {
				continue
			}
			pair.Revision = old.Revision + 1
		}
		pairs = append(pairs, pair)
	}
	return len(pairs), topics.Pairs.Publish(ctx, a.Kafka, pairs...)
}

// ImportDemonstrations publishes the demonstrations that are new or replace a draft, and returns how many those are.
func (a *App) ImportDemonstrations(ctx context.Context, style string, rows []corpus.Row) (int, error) {
	if err := a.declareStyle(ctx, style); err != nil {
		return 0, err
	}
	current, err := a.Demonstrations(ctx, style)
	if err != nil {
		return 0, err
	}
	var changed []schemas.Demonstration
	for id, row := range distinct(style, rows) {
		if d := (schemas.Demonstration{SentenceID: id, Stylized: row.Stylized, Neutral: row.Neutral}); !slices.Contains(current, d) {
			changed = append(changed, d)
		}
	}
	var events []schemas.Pool
	for chunk := range slices.Chunk(changed, poolChunk) {
		events = append(events, schemas.Pool{Style: style, Origin: schemas.OriginImported, Demonstrations: chunk})
	}
	return len(changed), topics.Demonstrations.Publish(ctx, a.Kafka, events...)
}

// distinct yields the first row of each stylized sentence, with its id.
func distinct(style string, rows []corpus.Row) func(yield func(string, corpus.Row) bool) {
	return func(yield func(string, corpus.Row) bool) {
		seen := map[string]bool{}
		for _, row := range rows {
			id := schemas.SentenceID(style, row.Stylized)
			if !seen[id] && !yield(id, row) {
				return
			}
			seen[id] = true
		}
	}
}
