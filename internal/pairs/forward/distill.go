package forward

import (
	"context"
	"fmt"
	"slices"

	"github.com/idiolect/idiolect/internal/model"
	"github.com/idiolect/idiolect/internal/telemetry/progress"
	"github.com/idiolect/idiolect/internal/text/corpus"
	"github.com/idiolect/idiolect/internal/text/language"
	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/processors/serve"
	"github.com/idiolect/idiolect/schemas"
)

// distilledRound is how many sentences an interruption can lose.
const distilledRound = 256

// Distill has an adapter rewrite a user's plain sentences, and the bundled ones for an English style. It returns how many it has written, and
// how many of those it changed. The others are stored too, so that a later run passes over them.
func (svc *Service) Distill(ctx context.Context, style string, adapter model.Trial, own []corpus.Row) (written, changed int, _ error) {
	if language.Primary(svc.Styles.Known(style).Language) == language.English {
		own = slices.Concat(own, bundled())
	} else if len(own) == 0 {
		return 0, 0, fmt.Errorf("the bundled sentences are English, and style %s is not: give plain sentences with --plain", style)
	}
	open, err := svc.undistilled(ctx, style, adapter.ID, shuffled(own))
	if err != nil {
		return 0, 0, err
	}
	bar := progress.Count(svc.Progress, "distilled pairs", int64(len(open)))
	defer bar.Close()
	for rows := range slices.Chunk(open, distilledRound) {
		results, err := adapter.Restyle(ctx, serve.Options{Style: style}, corpus.Texts(rows))
		if err != nil {
			return written, changed, err
		}
		for i, row := range rows {
			if !prose.Same(row.Stylized, results[i].Text) {
				changed++
			}
		}
		if err := svc.keepDistilled(ctx, style, adapter.ID, rows, results.Texts()); err != nil {
			return written, changed, err
		} else if _, err := svc.Pairs.Catalog.Generator(ctx, style, adapter.ID); err != nil { // if forget has overtaken this run
			return written, changed, err
		}
		written += len(rows)
		bar.Set(int64(written), int64(len(open)))
	}
	return written, changed, nil
}

// keepDistilled publishes an adapter's rewrites, in place of any earlier adapter's.
func (svc *Service) keepDistilled(ctx context.Context, style, adapter string, rows []corpus.Row, rewrites []string) error {
	pairs := make([]schemas.Pair, len(rows))
	for i, row := range rows {
		pairs[i] = schemas.Pair{
			SentenceID: schemas.SentenceID(style, row.Stylized), Style: style, Origin: schemas.OriginDistilled, Source: row.Source(),
			Neutral: svc.Mask(row.Stylized), Stylized: svc.Mask(rewrites[i]), Teacher: adapter,
		}
	}
	if err := svc.Pairs.Supersede(ctx, pairs, nil); err != nil {
		return err
	}
	return svc.Pairs.ForgetDistilled(ctx, style)
}

// undistilled leaves out what the adapter has written, what a person has struck out, and what a model is examined on.
func (svc *Service) undistilled(ctx context.Context, style, adapter string, rows []corpus.Row) ([]corpus.Row, error) {
	past, err := svc.past(ctx, style)
	if err != nil {
		return nil, err
	}
	done, examined := map[string]bool{}, examined(past)
	for _, pair := range past {
		if pair.Origin == schemas.OriginDistilled && (pair.Teacher == adapter || pair.Retracted != "") {
			done[pair.SentenceID] = true
		}
	}
	return slices.DeleteFunc(rows, func(row corpus.Row) bool {
		return done[schemas.SentenceID(style, row.Stylized)] || examined[prose.Letters(row.Stylized)]
	}), nil
}
