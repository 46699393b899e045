package pairs

import (
	"context"
	"errors"
	"slices"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/state/origins"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/internal/text/corpus"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
)

// Strike takes out a pair that a person has turned down, so that the next job does not learn it. Its sentence counts as rejected.
func (svc *Service) Strike(ctx context.Context, style, id, origin string) error {
	r, err := svc.revise(ctx, style)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(r.pairs, func(p schemas.Pair) bool { return p.SentenceID == id && p.Origin == origin })
	if i < 0 {
		return fault.Permanent(errors.New("the style no longer has that pair"))
	}
	pair := r.pairs[i]
	if origin == schemas.OriginEdited {
		return svc.Correct(ctx, schemas.Correction{Style: style, Input: pair.Neutral})
	}
	pool, err := svc.Pools.Whole(ctx, style)
	if err != nil {
		return err
	}
	if s, collected := r.sentences[id]; collected && origins.Entry(id, origin) == id {
		r.reject(s, pair.Neutral, pair.Teacher)
	}
	r.retractPair(id, origin, schemas.RetractedStruck)
	if err := r.publish(ctx); err != nil {
		return err
	}
	if slices.ContainsFunc(pool.Demonstrations, func(d schemas.Demonstration) bool { return d.SentenceID == id && d.Neutral == pair.Neutral }) {
		_, err = svc.ImportDemonstrations(ctx, style, []corpus.Row{{Stylized: corpus.Cell(pair.Stylized), Neutral: corpus.Cell(pair.Neutral), Status: schemas.ReviewRejected}})
	}
	return err
}

// Struck returns the retractions of a style's forward and distilled pairs that a person has turned down, which are not to be made again.
func (svc *Service) Struck(ctx context.Context, style string) (struck []schemas.Pair, _ error) {
	err := topics.Pairs.Scan(ctx, svc.Kafka, func(p schemas.Pair, _ streams.Record) error {
		if p.Style == style && (p.Origin == schemas.OriginForward || p.Origin == schemas.OriginDistilled) && p.Retracted == schemas.RetractedStruck {
			struck = append(struck, p)
		}
		return nil
	})
	return struck, err
}
