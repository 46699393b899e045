// Package pairs has every way in and out for a style's text: ingest, import, mine, round trip, reference, synthesis, redo and retraction.
package pairs

import (
	"context"
	"iter"
	"slices"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/model"
	"github.com/idiolect/idiolect/internal/pipeline"
	"github.com/idiolect/idiolect/internal/state"
	"github.com/idiolect/idiolect/internal/state/origins"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/internal/style"
	"github.com/idiolect/idiolect/internal/text/corpus"
	"github.com/idiolect/idiolect/internal/vectors"
	"github.com/idiolect/idiolect/processors/embed"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
)

// Service takes text in, shows what has become of it, and takes it out again.
type Service struct {
	Kafka       *streams.Client
	Corrections *state.Corrections
	Ledger      *state.Ledger
	Pairs       *state.Pairs
	Pools       *state.Pools
	Syntheses   *state.Syntheses
	Styles      *style.Service
	Pipeline    *pipeline.Pipeline
	Catalog     *model.Catalog
	Mask        func(string) string
}

// List returns a style's pairs, oldest first.
func (svc *Service) List(ctx context.Context, style string) ([]schemas.Pair, error) {
	return svc.Pairs.Current(ctx, style)
}

// Rejections returns the verdicts on a style's rejected sentences.
func (svc *Service) Rejections(ctx context.Context, style string) ([]schemas.Rejection, error) {
	return svc.Ledger.Rejections(ctx, style)
}

// Ingest enqueues the sentences that a style does not have yet, and returns how many those are.
func (svc *Service) Ingest(ctx context.Context, style string, rows []corpus.Row) (int, error) {
	rows = slices.Clone(rows)
	for i := range rows {
		rows[i].Stylized = svc.Mask(rows[i].Stylized)
	}
	if err := svc.Styles.Declare(ctx, style, corpus.Texts(rows)); err != nil {
		return 0, err
	}
	if err := svc.Ledger.Sync(ctx); err != nil {
		return 0, err
	}
	var sentences []schemas.Sentence
	for id, row := range distinct(style, rows) {
		if standing, err := svc.Ledger.Find(ctx, style, id); err != nil {
			return 0, err
		} else if !standing.Collected {
			s := sentenceOf(style, row)
			s.Revision = standing.Next(state.Add)
			sentences = append(sentences, s)
		}
	}
	return len(sentences), topics.Sentences.Publish(ctx, svc.Kafka, sentences...)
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
func (svc *Service) Intake(ctx context.Context, style string) *Intake {
	return &Intake{ingest: func(rows []corpus.Row) (int, error) { return svc.Ingest(ctx, style, rows) }}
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

// Import publishes the pairs that are new, or whose neutral side has changed, and returns how many those are.
func (svc *Service) Import(ctx context.Context, style, origin string, rows []corpus.Row) (int, error) {
	if err := svc.Styles.Declare(ctx, style, corpus.Texts(rows)); err != nil {
		return 0, err
	}
	current, err := svc.Pairs.Current(ctx, style)
	if err == nil {
		err = svc.Ledger.Sync(ctx)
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
		standing, err := svc.Ledger.Find(ctx, style, origins.Entry(id, origin))
		if err != nil {
			return 0, err
		}
		if pair.Revision = standing.Next(state.Add); known {
			pair.Revision = standing.Next(state.Replace)
		}
		pairs = append(pairs, pair)
	}
	return len(pairs), topics.Pairs.Publish(ctx, svc.Kafka, pairs...)
}

func sentenceOf(style string, row corpus.Row) schemas.Sentence {
	return schemas.Sentence{ID: schemas.SentenceID(style, row.Stylized), Style: style, Text: row.Stylized, Source: row.Source()}
}

// Distinct returns the first row of each stylized sentence.
func Distinct(style string, rows []corpus.Row) (first []corpus.Row) {
	for _, row := range distinct(style, rows) {
		first = append(first, row)
	}
	return first
}

// distinct yields the first row of each stylized sentence, with its id.
func distinct(style string, rows []corpus.Row) iter.Seq2[string, corpus.Row] {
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

// Embed is the embed stage's work on a batch of one style. If these are its first sentences and another program wrote them,
// the style first gets its language.
func (svc *Service) Embed(ctx context.Context, spaces *vectors.Spaces, style string, batch []schemas.Sentence) ([]schemas.Embedded, error) {
	var texts []string
	for _, s := range batch {
		if err := embed.Check(s); err != nil {
			return nil, fault.Permanent(err)
		}
		texts = append(texts, s.Text)
	}
	if err := svc.Styles.SettleLanguage(ctx, style, texts); err != nil {
		return nil, err
	}
	space, err := spaces.Open(ctx, svc.Styles.Known(style))
	if err != nil {
		return nil, fault.OrSetup(err)
	}
	if slices.ContainsFunc(batch, func(s schemas.Sentence) bool { return s.Retracted }) {
		if err := svc.dropReference(ctx, style, space); err != nil {
			return nil, err
		}
	}
	return space.Embed(ctx, batch)
}
