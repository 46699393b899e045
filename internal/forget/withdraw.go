package forget

import (
	"context"
	"slices"
	"time"

	"github.com/idiolect/idiolect/internal/model"
	"github.com/idiolect/idiolect/internal/state"
	"github.com/idiolect/idiolect/internal/state/groups"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/schemas"
)

// withdrawal takes tainted models out of use.
type withdrawal struct {
	tainted, served []string
	events          []schemas.Checkpoint
}

// taint goes by what a style has forgotten, and by the pairs that are going.
func (svc *Service) taint(ctx context.Context, style, source string, going func(schemas.Pair) bool) (model.Taint, error) {
	taint, err := svc.Catalog.Taint(ctx, style, going)
	if source == "" {
		taint.AddStyle(style)
	}
	return taint, err
}

func (svc *Service) withdrawal(ctx context.Context, style, source string, going func(schemas.Pair) bool) (withdrawal, error) {
	taint, err := svc.taint(ctx, style, source, going)
	if err != nil {
		return withdrawal{}, err
	}
	w, err := svc.withdrawalOf(ctx, taint)
	if err != nil {
		return w, err
	}
	models, err := svc.Jobs.ModelsWith(ctx, style)
	for _, name := range models {
		if job, running, err := svc.Jobs.Last(ctx, name); err != nil {
			return w, err
		} else if running && slices.Contains(groups.OfJob(job), style) && taint.HasJob(job) {
			w.events = append(w.events, abandoning(job, style)...)
		}
	}
	return w, err
}

// withdrawalOf looks at every model, since one may have been imported as another style's.
func (svc *Service) withdrawalOf(ctx context.Context, taint model.Taint) (w withdrawal, _ error) {
	all, err := svc.Jobs.Checkpoints(ctx)
	for _, k := range all {
		if k.ID == "" || isErased(k) || !taint.Has(k) {
			continue
		}
		w.tainted = append(w.tainted, k.ID)
		if history := svc.Jobs.Promoted(k.Model, k.Kind); len(history) > 0 && history[len(history)-1].ID == k.ID {
			w.served = append(w.served, k.ID)
			w.events = append(w.events, schemas.Checkpoint{Model: k.Model, Kind: k.Kind, Action: schemas.ActionWithdraw, Replaces: k.ID, At: time.Now().UnixMilli()})
		}
	}
	return w, err
}

// abandoning ends a running job. The first ending wins, so whatever it comes to is never served.
func abandoning(job schemas.Job, style string) []schemas.Checkpoint {
	generator := schemas.Checkpoint{
		Model: job.Model, Styles: job.Styles, Kind: schemas.KindGenerator, Job: job.ID,
		Status: schemas.StatusDeclined, Reason: "some of its pairs were forgotten", At: time.Now().UnixMilli(),
	}
	classifier := generator
	classifier.Model, classifier.Styles, classifier.Kind = style, nil, schemas.KindClassifier
	return []schemas.Checkpoint{classifier, generator}
}

func (svc *Service) withdraw(ctx context.Context, style, source string, w withdrawal) error {
	data, _, _, err := svc.Stored.Snapshot(ctx, style)
	if err != nil {
		return err
	}
	record := state.Forgetting{Style: style, Source: hashed(source), Data: data, Checkpoints: w.tainted}
	return topics.Checkpoints.Publish(ctx, svc.Kafka, append(w.events, record.Event())...)
}
