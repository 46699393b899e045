package pairs

import (
	"context"
	"slices"

	"github.com/idiolect/idiolect/internal/pipeline"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/internal/style"
	"github.com/idiolect/idiolect/schemas"
)

// HasClassifier reports whether a style's sentences can be scored.
func (svc *Service) HasClassifier(ctx context.Context, style string) (bool, error) {
	classifier, err := svc.Catalog.Serving(ctx, style, schemas.KindClassifier)
	return classifier.ID != "", err
}

// Synthesize returns, saying why, once a style's synthesis is over and none of its sentences is pending. Without a target it does nothing.
func (svc *Service) Synthesize(ctx context.Context, name string) (end string, err error) {
	if err := svc.Styles.Declare(ctx, name, nil); err != nil {
		return "", err
	}
	target := int(*svc.Styles.Known(name).SynthesisTarget)
	if target == 0 {
		return "", nil
	}
	if _, err := svc.Pipeline.Drain(ctx, name); err != nil {
		return "", err
	}
	if err := topics.SynthesisRequests.Publish(ctx, svc.Kafka, schemas.SynthesisRequest{Style: name}); err != nil {
		return "", err
	}
	shown := -1
	err = svc.Pipeline.Await(ctx, name, slices.Concat(svc.Pipeline.Synthesis, svc.Pipeline.Pairing), func(show pipeline.Show) (bool, error) {
		last, err := svc.Syntheses.Last(ctx, name)
		if err != nil {
			return false, err
		}
		if last.Round != shown {
			shown = last.Round
			show("synthetic sentences", min(last.Written, target), target)
		}
		tallies, _, err := svc.Ledger.Tallies(ctx)
		if end = style.SynthesisEnd(last, target, tallies[name].Sentences-last.Written); end == "" || err != nil {
			return false, err
		}
		for _, text := range last.Sentences { // they have been released once the ledger has them
			if s, err := svc.Ledger.Find(ctx, name, schemas.SentenceID(name, text)); err != nil || !s.Collected && s.Revision == 0 {
				return false, err
			}
		}
		return true, nil
	})
	if err != nil {
		return "", err
	}
	_, err = svc.Pipeline.Drain(ctx, name)
	return end, err
}

// endSynthesis turns it off, and starts the count afresh.
func (svc *Service) endSynthesis(ctx context.Context, name string) error {
	last, err := svc.Syntheses.Last(ctx, name)
	if err != nil || last.Round == 0 {
		return err
	}
	if _, err = svc.Styles.Change(ctx, name, func(style *schemas.Style) error { style.SynthesisTarget = new(int64(0)); return nil }); err != nil {
		return err
	}
	return topics.Synthesis.Publish(ctx, svc.Kafka, schemas.Synthesis{Style: name, Round: last.Round + 1})
}
