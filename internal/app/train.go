package app

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"

	"github.com/idiolect/idiolect/internal/state/groups"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/schemas"
)

// Train has a style's model trained on all its styles' pairs, and returns the checkpoint, promoted or declined.
// A job that is under way on those very pairs is waited for, or resumed, in place of a new one.
// Unless again is set, a checkpoint that has seen them all is enough.
func (a *App) Train(ctx context.Context, style string, again bool) (ending schemas.Checkpoint, err error) {
	pairs, err := a.State.Pairs.Since(ctx, style, nil)
	if err != nil {
		return ending, err
	}
	if pairs == 0 {
		return ending, fmt.Errorf("style %s has no pairs to train on: ingest sentences with --wait, or import pairs; "+
			"`idiolect export rejected --style %[1]s` shows what was turned away", style)
	}
	if err := a.declareStyle(ctx, style, nil); err != nil {
		return ending, err
	}
	model := groups.ModelOf(a.State.Styles.Known(style))
	members, err := a.accumulator().Members(ctx, model)
	if err != nil {
		return ending, err
	}
	_, _, digest, err := a.State.Pairs.Snapshot(ctx, members...)
	if err != nil {
		return ending, err
	}
	request := schemas.TrainingRequest{Model: model, ID: rand.Text(), Base: a.config.TrainBase, Epochs: a.config.TrainEpochs}
	if a.config.Given("train.device") {
		request.Device = a.config.TrainDevice
	}
	job, running, err := a.State.Jobs.Last(ctx, model)
	if err != nil {
		return ending, err
	}
	served, err := a.State.Jobs.Served(ctx, model)
	if err != nil {
		return ending, err
	}
	last, _, err := a.State.Jobs.Ending(ctx, job)
	if err != nil {
		return ending, err
	}
	switch {
	case running && job.Digest == digest && cmp.Or(request.Base, job.Base) == job.Base:
	case !again && served.Digest == digest && cmp.Or(request.Base, served.Base) == served.Base:
		served.Status, served.Reason = schemas.StatusPromoted, ""
		return served, nil
	case !again && last.Digest == digest && last.ID != "" && last.Status == schemas.StatusDeclined && last.Parent == served.ID && cmp.Or(request.Base, last.Base) == last.Base:
		return last, nil
	default:
		job = schemas.Job{}
		if err := topics.TrainingRequests.Publish(ctx, a.Kafka, request); err != nil {
			return ending, err
		}
	}
	err = a.await(ctx, style, trainStages, func(*listener) (ended bool, err error) {
		if job.ID == "" {
			job, err = a.State.Jobs.Answer(ctx, request)
			return false, err
		}
		ending, ended, err = a.State.Jobs.Ending(ctx, job)
		return ended, err
	})
	if err == nil && (ending.Status == schemas.StatusFailed || ending.ID == "") {
		err = fmt.Errorf("job %s %s: %s", job.ID, ending.Status, ending.Reason)
	}
	return ending, err
}
