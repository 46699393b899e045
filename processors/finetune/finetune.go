// Package finetune runs a job: it trains a style's generator and classifier, and ends the job.
package finetune

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/schemas"
)

// Processor is the finetune stage.
type Processor struct {
	Jobs interface {
		// Ending returns the event that ended a job, if one has.
		Ending(ctx context.Context, job schemas.Job) (schemas.Checkpoint, bool, error)
		// Served returns a model's promoted generator, which is zero if there is none.
		Served(ctx context.Context, model string) (schemas.Checkpoint, error)
	}
	Pairs interface {
		// Read returns exactly the job's pairs, apart by whether they lie within the seen spans.
		Read(ctx context.Context, job schemas.Job, seen []schemas.Span) (fresh, earlier []schemas.Pair, err error)
	}
	Trainer interface {
		// Train fills in a planned checkpoint's id, base, files, settings and scores. It continues
		// from the given checkpoint unless that is zero, and resumes where an earlier call stopped.
		Train(ctx context.Context, job schemas.Job, planned, from schemas.Checkpoint, data Data) (schemas.Checkpoint, error)
	}
}

// Process emits the job's checkpoints, then a request that starts the next job if one is due.
// A job that cannot be done ends as failed, and is not an error. One that an outage stops does not end.
func (p Processor) Process(ctx context.Context, job schemas.Job) ([]schemas.Event, error) {
	if err := errors.Join(schemas.CheckStyle(job.Model), checkID(job)); err != nil {
		return nil, fault.Permanent(err)
	}
	next := schemas.TrainingRequest{Model: job.Model}
	if _, ended, err := p.Jobs.Ending(ctx, job); err != nil || ended {
		return []schemas.Event{next}, err
	}
	parent, err := p.Jobs.Served(ctx, job.Model)
	if err != nil {
		return nil, err
	}
	var events []schemas.Event
	if parent.ID == job.Parent {
		if events, err = p.run(ctx, job, parent); err != nil {
			return nil, err
		}
	} else {
		stale := plan(job, schemas.KindGenerator, job.Base)
		stale.Status, stale.Reason = schemas.StatusDeclined, "its parent is no longer the served checkpoint"
		events = []schemas.Event{stale}
	}
	return append(events, next), ctx.Err() // an interrupted job has not failed: it resumes
}

func checkID(job schemas.Job) error {
	if job.ID != fmt.Sprintf("%s-%04d", job.Model, job.Sequence) {
		return fmt.Errorf("job id %q is not its model and sequence number", job.ID)
	}
	return nil
}

// run puts the classifier first, so that it is there for whoever sees the job end.
func (p Processor) run(ctx context.Context, job schemas.Job, parent schemas.Checkpoint) ([]schemas.Event, error) {
	if parent.Base != job.Base {
		parent = schemas.Checkpoint{}
	}
	generator := plan(job, schemas.KindGenerator, job.Base)
	fresh, earlier, err := p.Pairs.Read(ctx, job, parent.Data)
	if err == nil && len(fresh)+len(earlier) == 0 {
		err = errors.New("there are no pairs to train on: ingest sentences or import pairs first")
	}
	if err != nil {
		return []schemas.Event{conclude(generator, err)}, nil
	}
	if generator, err = p.Trainer.Train(ctx, job, generator, parent, generatorData(fresh, earlier)); fault.Passes(err) {
		return nil, err
	}
	generator = conclude(generator, err)
	data, enough := classifierData(append(fresh, earlier...))
	if !enough || ctx.Err() != nil {
		return []schemas.Event{generator}, nil
	}
	classifier, err := p.Trainer.Train(ctx, job, plan(job, schemas.KindClassifier, job.ClassifierBase), schemas.Checkpoint{}, data)
	if fault.Passes(err) {
		return nil, err
	}
	return []schemas.Event{conclude(classifier, err), generator}, nil
}

func plan(job schemas.Job, kind, base string) schemas.Checkpoint {
	return schemas.Checkpoint{
		Model: job.Model, Kind: kind, Job: job.ID, Parent: job.Parent, Base: base,
		Data: job.Data, Pairs: job.Pairs, Digest: job.Digest, At: time.Now().UnixMilli(),
	}
}

func conclude(checkpoint schemas.Checkpoint, err error) schemas.Checkpoint {
	checkpoint.Status, checkpoint.At = schemas.StatusPromoted, time.Now().UnixMilli()
	if err != nil {
		checkpoint.Status, checkpoint.Reason = schemas.StatusFailed, strings.ToValidUTF8(err.Error(), "?")
	}
	return checkpoint
}
