package app

import (
	"context"
	"slices"

	"github.com/idiolect/idiolect/internal/state/groups"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/schemas"
)

// unlearn replaces or withdraws the models that have learnt from a style's forgotten pairs, and reports whether there were any.
// A style that has changed its group has been in several.
func (a *App) unlearn(ctx context.Context, style string, justForgot bool) (found bool, _ error) {
	models, err := a.State.Jobs.ModelsWith(ctx, style)
	if err != nil {
		return false, err
	}
	for _, model := range models {
		if justForgot {
			if err := a.abandonJob(ctx, model, style); err != nil {
				return false, err
			}
		}
		replaced, err := a.replaceTainted(ctx, model, schemas.KindGenerator)
		if found = found || replaced; err != nil {
			return found, err
		}
	}
	replaced, err := a.replaceTainted(ctx, style, schemas.KindClassifier)
	return found || replaced, err
}

// abandonJob ends a running job that has the style. The first ending wins, so whatever it comes to is never served.
func (a *App) abandonJob(ctx context.Context, model, style string) error {
	job, running, err := a.State.Jobs.Last(ctx, model)
	if err != nil || !running || !slices.Contains(groups.OfJob(job), style) {
		return err
	}
	generator := schemas.Checkpoint{
		Model: model, Styles: job.Styles, Kind: schemas.KindGenerator, Job: job.ID, Status: schemas.StatusDeclined, Reason: "some of its pairs were forgotten", At: now(),
	}
	classifier := generator
	classifier.Model, classifier.Styles, classifier.Kind = style, nil, schemas.KindClassifier
	return topics.Checkpoints.Publish(ctx, a.Kafka, classifier, generator)
}

func (a *App) replaceTainted(ctx context.Context, model, kind string) (bool, error) {
	served, err := a.inUse(ctx, model, kind)
	if err != nil {
		return false, err
	}
	if tainted, err := a.tainted(ctx, served); err != nil || !tainted {
		return false, err
	}
	members, err := a.accumulator().Members(ctx, model)
	switch {
	case err != nil:
	case kind == schemas.KindGenerator && len(members) > 0:
		_, err = a.Train(ctx, members[0], false)
	default:
		err = topics.Checkpoints.Publish(ctx, a.Kafka, schemas.Checkpoint{Model: model, Kind: kind, Action: schemas.ActionWithdraw, Replaces: served.ID, At: now()})
	}
	return true, err
}

// tainted reports whether a checkpoint has learnt from a pair that was forgotten since.
func (a *App) tainted(ctx context.Context, checkpoint schemas.Checkpoint) (bool, error) {
	if checkpoint.ID == "" {
		return false, nil
	}
	_, _, retractions, err := a.State.Pairs.Against(ctx, checkpoint.Data, groups.Of(checkpoint)...)
	return slices.ContainsFunc(retractions, func(r schemas.Pair) bool { return r.Retracted == schemas.RetractedForgotten }), err
}
