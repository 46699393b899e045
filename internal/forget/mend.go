package forget

import (
	"context"
	"slices"

	"github.com/idiolect/idiolect/internal/pairs"
	"github.com/idiolect/idiolect/internal/state"
	"github.com/idiolect/idiolect/internal/state/origins"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
)

// Mend makes again the retractions and withdrawals that a damaged topic has lost.
func (svc *Service) Mend(ctx context.Context) error {
	if !slices.ContainsFunc(svc.Kafka.Damage(), func(d streams.Damage) bool { return d.Topic == topics.Pairs.Name || d.Topic == topics.Checkpoints.Name }) {
		return nil
	}
	if err := svc.retractAgain(ctx); err != nil {
		return err
	}
	taint, err := svc.Catalog.Taint(ctx, "", nil)
	if err != nil {
		return err
	}
	w, err := svc.withdrawalOf(ctx, taint)
	if err != nil {
		return err
	}
	return topics.Checkpoints.Publish(ctx, svc.Kafka, w.events...)
}

// retractAgain finds the pairs that stand although a forgetting of their source came after them.
func (svc *Service) retractAgain(ctx context.Context) error {
	if err := svc.Jobs.Sync(ctx); err != nil || len(svc.Jobs.Forgettings()) == 0 {
		return err
	}
	forgettings, returned := svc.Jobs.Forgettings(), map[[2]string]schemas.Pair{}
	err := topics.Pairs.Scan(ctx, svc.Kafka, func(pair schemas.Pair, record streams.Record) error {
		took := func(f state.Forgetting) bool {
			return f.Style == pair.Style && (f.Source == "" || f.Source == hashed(pairs.FileOf(pair.Source))) &&
				slices.ContainsFunc(f.Data, func(s schemas.Span) bool { return s.Partition == record.Partition && record.Offset < s.End })
		}
		if key := [2]string{pair.SentenceID, pair.Origin}; pair.Retracted == "" && slices.ContainsFunc(forgettings, took) {
			returned[key] = schemas.Pair{SentenceID: pair.SentenceID, Style: pair.Style, Origin: pair.Origin, Revision: pair.Revision, Retracted: schemas.RetractedForgotten}
		} else if pair.Revision > returned[key].Revision {
			delete(returned, key)
		}
		return nil
	})
	if err == nil {
		err = svc.Ledger.Sync(ctx)
	}
	if err != nil {
		return err
	}
	var retractions []schemas.Pair
	for _, pair := range returned {
		standing, err := svc.Ledger.Find(ctx, pair.Style, origins.Entry(pair.SentenceID, pair.Origin))
		if err != nil {
			return err
		}
		pair.Revision = max(pair.Revision+1, standing.Revision)
		retractions = append(retractions, pair)
	}
	err = topics.Pairs.Publish(ctx, svc.Kafka, retractions...)
	for i := 0; err == nil && i < len(forgettings); i++ {
		_, err = svc.Pairs.ForgetOrphans(ctx, forgettings[i].Style)
	}
	return err
}
