package pairs

import (
	"cmp"
	"context"
	"slices"

	"github.com/idiolect/idiolect/internal/state"
	"github.com/idiolect/idiolect/internal/state/origins"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/internal/text/corpus"
	"github.com/idiolect/idiolect/schemas"
)

// Demonstrations returns a style's pool, the rejected ones too.
func (svc *Service) Demonstrations(ctx context.Context, style string) (schemas.Pool, error) {
	return svc.Pools.Whole(ctx, style)
}

// These keep an event of the longest demonstrations, or of removals, under Kafka's size limit.
const poolChunk, mostRemoved = 50, 1000

// ImportDemonstrations publishes what a person has added, edited, approved or rejected, and returns how many those are.
// A row that is still marked model-written is approved only by an edit.
func (svc *Service) ImportDemonstrations(ctx context.Context, style string, rows []corpus.Row) (int, error) {
	if err := svc.Styles.Declare(ctx, style, corpus.Texts(rows)); err != nil {
		return 0, err
	}
	pool, err := svc.Pools.Whole(ctx, style)
	if err != nil {
		return 0, err
	}
	known := map[string]schemas.Demonstration{}
	for _, d := range pool.Demonstrations {
		known[schemas.SentenceID(style, corpus.Cell(d.Stylized))] = d
	}
	var changed []schemas.Demonstration
	reviewed := map[schemas.Demonstration]schemas.Demonstration{} // what has become of those whose pairs must follow
	for id, row := range distinct(style, rows) {
		old, exists := known[id]
		d := schemas.Demonstration{SentenceID: cmp.Or(old.SentenceID, id), Stylized: cmp.Or(old.Stylized, row.Stylized), Neutral: row.Neutral, Status: cmp.Or(row.Status, schemas.ReviewApproved)}
		unedited := exists && corpus.Cell(old.Neutral) == row.Neutral
		if d.Status == schemas.ReviewDraft && (unedited || !exists) { // one that is gone was dropped by a refresh
			continue
		}
		if d.Status == schemas.ReviewDraft {
			d.Status = schemas.ReviewApproved
		}
		if unedited {
			d.Neutral, d.Teacher = old.Neutral, old.Teacher
		}
		if d != old {
			changed = append(changed, d)
		}
		if exists && (d.Neutral != old.Neutral || (d.Status == schemas.ReviewRejected) != (old.Status == schemas.ReviewRejected)) {
			reviewed[old] = d
		}
	}
	if err := svc.followReviews(ctx, style, reviewed); err != nil { // first, so that the same review finishes what was interrupted
		return 0, err
	}
	var events []schemas.Pool
	for chunk := range slices.Chunk(changed, poolChunk) {
		events = append(events, schemas.Pool{Style: style, Origin: schemas.OriginImported, Demonstrations: chunk})
	}
	return len(changed), topics.Demonstrations.Publish(ctx, svc.Kafka, events...)
}

// followReviews corrects or retracts the pair that a draft also became, so that the next job does not learn what a person has turned down.
func (svc *Service) followReviews(ctx context.Context, style string, reviewed map[schemas.Demonstration]schemas.Demonstration) error {
	if len(reviewed) == 0 {
		return nil
	}
	r, err := svc.revise(ctx, style)
	if err != nil {
		return err
	}
	for old, d := range reviewed {
		s, collected := r.sentences[d.SentenceID]
		own := slices.DeleteFunc(slices.Clone(r.pairs), func(p schemas.Pair) bool { return origins.Entry(p.SentenceID, p.Origin) != s.ID })
		if !collected || len(own) > 0 && !slices.ContainsFunc(own, func(p schemas.Pair) bool { return p.Origin == originOf(s) && p.Neutral == old.Neutral }) {
			continue // it has only other rewrites
		}
		if d.Status == schemas.ReviewRejected {
			r.retractPair(s.ID, originOf(s), schemas.RetractedRedone)
			r.reject(s, old.Neutral, old.Teacher)
		} else {
			r.revised = append(r.revised, schemas.Pair{
				SentenceID: s.ID, Style: style, Origin: originOf(s), Revision: r.next(s.ID, state.Replace),
				Neutral: d.Neutral, Stylized: s.Text, Source: s.Source, Teacher: d.Teacher,
			})
		}
	}
	return r.publish(ctx)
}

// removeDemonstrations also cancels any drafting that is under way, which could bring them back.
func (svc *Service) removeDemonstrations(ctx context.Context, style string, unwanted func(schemas.Demonstration) bool) (removed int, _ error) {
	for first := true; ; first = false {
		pool, err := svc.Pools.Whole(ctx, style)
		var ids []string
		for _, d := range pool.Demonstrations {
			if unwanted(d) && len(ids) < mostRemoved {
				ids = append(ids, d.SentenceID)
			}
		}
		if err != nil || !first && len(ids) == 0 {
			return removed, err
		}
		removal := schemas.Pool{Style: style, Origin: schemas.OriginImported, Removed: ids, Generation: pool.Generation}
		if err := topics.Demonstrations.Publish(ctx, svc.Kafka, removal); err != nil {
			return removed, err
		}
		removed += len(ids)
	}
}
