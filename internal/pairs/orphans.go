package pairs

import (
	"context"
	"slices"

	"github.com/idiolect/idiolect/internal/state/origins"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
)

// Gone is the ids of the author's sentences whose pairs have been forgotten, and not brought back.
type Gone map[string]bool

// Any reports whether one of some ids is.
func (g Gone) Any(ids []string) bool {
	return slices.ContainsFunc(ids, func(id string) bool { return g[id] })
}

// Gone reads a style's from the pairs topic.
func (svc *Service) Gone(ctx context.Context, style string) (Gone, error) {
	retractions := map[[2]string]int{}
	err := topics.Pairs.Scan(ctx, svc.Kafka, func(pair schemas.Pair, _ streams.Record) error {
		switch key := [2]string{pair.SentenceID, pair.Origin}; {
		case pair.Style != style || !origins.Of(pair.Origin).Authored || pair.Revision <= retractions[key]:
		case pair.Retracted == schemas.RetractedForgotten:
			retractions[key] = pair.Revision
		default:
			delete(retractions, key)
		}
		return nil
	})
	gone := Gone{}
	for key := range retractions {
		gone[key[0]] = true
	}
	return gone, err
}

// ForgetOrphans retracts the forward pairs whose teacher was shown a forgotten pair, and returns how many. Both
// forgetting and making forward pairs call it after they have published, so whichever comes last finds them.
func (svc *Service) ForgetOrphans(ctx context.Context, style string) (int, error) {
	gone, err := svc.Gone(ctx, style)
	if err != nil || len(gone) == 0 {
		return 0, err
	}
	return svc.forgetWhere(ctx, style, func(p schemas.Pair) bool { return p.Origin == schemas.OriginForward && gone.Any(p.Demonstrations) })
}

// ForgetDistilled is ForgetOrphans for the pairs of an adapter that has learnt forgotten text.
func (svc *Service) ForgetDistilled(ctx context.Context, style string) error {
	taint, err := svc.Catalog.Taint(ctx, "", nil)
	if err == nil {
		_, err = svc.forgetWhere(ctx, style, func(p schemas.Pair) bool { return p.Origin == schemas.OriginDistilled && taint.HasID(p.Teacher) })
	}
	return err
}

func (svc *Service) forgetWhere(ctx context.Context, style string, unwanted func(schemas.Pair) bool) (int, error) {
	current, err := svc.Pairs.Current(ctx, style)
	if err != nil {
		return 0, err
	}
	var retractions []schemas.Pair
	for _, pair := range current {
		if unwanted(pair) {
			retractions = append(retractions, schemas.Pair{
				SentenceID: pair.SentenceID, Style: style, Origin: pair.Origin, Revision: pair.Revision + 1, Retracted: schemas.RetractedForgotten,
			})
		}
	}
	return len(retractions), topics.Pairs.Publish(ctx, svc.Kafka, retractions...)
}
