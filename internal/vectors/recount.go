package vectors

import (
	"context"
	"log/slog"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/state"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/vectorstore"
)

// recount starts a refill of a store that has kept its markers and lost later points, as when its file is cut short.
// It compares the store with the ledger once, at the first moment when every sentence should be in it.
func (s Space) recount(ctx context.Context) {
	for ; ctx.Err() == nil; fault.Sleep(ctx, checkInterval) {
		if compared, err := s.compare(ctx); compared && err == nil {
			return
		}
	}
}

func (s Space) compare(ctx context.Context) (compared bool, _ error) {
	v := s.spaces
	tallies, _, err := v.Ledger.Tallies(ctx)
	if err != nil {
		return false, err
	} else if _, lag, err := topics.Sentences.Consumed(ctx, v.Kafka, "embed"); err != nil || lag > 0 {
		return false, err
	} else if full, err := s.full(ctx); err != nil || !full {
		return false, err
	}
	for style, tally := range tallies {
		if v.Library.EmbedderName(v.Styles.Known(style)) != s.Model {
			continue
		}
		if lacking, err := s.lacking(ctx, style, tally); err != nil {
			return false, err
		} else if lacking > 0 {
			slog.Warn("the vector store has lost some of a style's sentences", "style", style, "sentences", lacking)
			ends, err := topics.Sentences.Ends(ctx, v.Kafka)
			for partition := 0; err == nil && partition < len(ends); partition++ {
				err = s.mark(ctx, partition, marker{End: ends[partition]})
			}
			return true, err
		}
	}
	return true, nil
}

// lacking is how many more of a style's sentences the ledger has than the store. A dead one may never have had a vector.
func (s Space) lacking(ctx context.Context, style string, tally state.Tally) (int, error) {
	lacking := tally.Sentences - tally.Dead
	for _, kind := range []string{vectorstore.KindSentence, vectorstore.KindSynthetic} {
		stored, err := s.Store.Count(ctx, vectorstore.Filter{Style: style, Kind: kind})
		if err != nil {
			return 0, err
		}
		lacking -= stored
	}
	return lacking, nil
}
