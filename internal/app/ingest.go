package app

import (
	"context"

	"github.com/idiolect/idiolect/internal/state/origins"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/internal/text/corpus"
	"github.com/idiolect/idiolect/schemas"
)

// Ingest enqueues the sentences that a style does not have yet, and returns how many those are.
func (a *App) Ingest(ctx context.Context, style string, rows []corpus.Row) (int, error) {
	if err := a.declareStyle(ctx, style, textsOf(rows)); err != nil {
		return 0, err
	}
	if err := a.State.Ledger.Sync(ctx); err != nil {
		return 0, err
	}
	var sentences []schemas.Sentence
	for id, row := range distinct(style, rows) {
		if standing, err := a.State.Ledger.Find(ctx, style, id); err != nil {
			return 0, err
		} else if !standing.Collected {
			s := sentenceOf(style, row)
			s.Revision = standing.Next()
			sentences = append(sentences, s)
		}
	}
	return len(sentences), topics.Sentences.Publish(ctx, a.Kafka, sentences...)
}

// intakeChunk is in sentences.
const intakeChunk = 5000

// Intake is Ingest for rows that come one at a time. After a failure it takes no more.
type Intake struct {
	Added int

	ingest func([]corpus.Row) (int, error)
	rows   []corpus.Row
	err    error
}

// Intake starts one.
func (a *App) Intake(ctx context.Context, style string) *Intake {
	return &Intake{ingest: func(rows []corpus.Row) (int, error) { return a.Ingest(ctx, style, rows) }}
}

// Add may hold the row until Flush.
func (i *Intake) Add(row corpus.Row) error {
	if i.rows = append(i.rows, row); len(i.rows) < intakeChunk {
		return i.err
	}
	return i.Flush()
}

// Flush enqueues the rows that are held.
func (i *Intake) Flush() error {
	if added := 0; len(i.rows) > 0 && i.err == nil {
		if added, i.err = i.ingest(i.rows); i.err == nil {
			i.Added += added
		}
	}
	i.rows = nil
	return i.err
}

// ImportPairs publishes the pairs that are new, or whose neutral side has changed, and returns how many those are.
func (a *App) ImportPairs(ctx context.Context, style, origin string, rows []corpus.Row) (int, error) {
	if err := a.declareStyle(ctx, style, textsOf(rows)); err != nil {
		return 0, err
	}
	current, err := a.State.Pairs.Current(ctx, style)
	if err == nil {
		err = a.State.Ledger.Sync(ctx)
	}
	if err != nil {
		return 0, err
	}
	imported := map[string]schemas.Pair{}
	for _, pair := range current {
		if pair.Origin == origin {
			imported[pair.SentenceID] = pair
		}
	}
	var pairs []schemas.Pair
	for id, row := range distinct(style, rows) {
		pair := schemas.Pair{SentenceID: id, Style: style, Origin: origin, Neutral: row.Neutral, Stylized: row.Stylized, Source: row.Source()}
		old, known := imported[id]
		if known && old.Neutral == pair.Neutral {
			continue
		}
		standing, err := a.State.Ledger.Find(ctx, style, origins.Entry(id, origin))
		if err != nil {
			return 0, err
		}
		if pair.Revision = standing.Next(); known {
			pair.Revision = standing.Revision + 1
		}
		pairs = append(pairs, pair)
	}
	return len(pairs), topics.Pairs.Publish(ctx, a.Kafka, pairs...)
}

func textsOf(rows []corpus.Row) []string {
	texts := make([]string, len(rows))
	for i, row := range rows {
		texts[i] = row.Stylized
	}
	return texts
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
