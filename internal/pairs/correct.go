package pairs

import (
	"context"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/state/dataset"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/schemas"
)

// Correct returns once this process serves the corrections, and the next job would train on them.
func (svc *Service) Correct(ctx context.Context, corrections ...schemas.Correction) error {
	if err := topics.Corrections.Publish(ctx, svc.Kafka, corrections...); err != nil {
		return err
	}
	pairs, err := svc.Corrected(ctx, corrections)
	if err != nil {
		return err
	}
	return topics.Pairs.Publish(ctx, svc.Kafka, pairs...) // the stage writes the same revisions, and the first stands
}

// Corrected is the step that makes pairs of corrections, whoever has written them.
func (svc *Service) Corrected(ctx context.Context, corrections []schemas.Correction) (pairs []schemas.Pair, _ error) {
	if err := svc.Corrections.Sync(ctx); err != nil {
		return nil, err
	}
	for _, c := range corrections {
		if err := dataset.CheckCorrection(c); err != nil {
			return nil, fault.Permanent(err)
		}
		pairs = append(pairs, svc.Corrections.Of(c.Style, c.Input))
	}
	return pairs, nil
}

// forgetCorrections withdraws all of a style's, once their pairs are retracted as forgotten.
func (svc *Service) forgetCorrections(ctx context.Context, style string) error {
	standing, err := svc.Corrections.Standing(ctx, style)
	if err != nil || len(standing) == 0 {
		return err
	}
	for i := range standing {
		standing[i].Output = ""
	}
	return svc.Correct(ctx, standing...)
}
