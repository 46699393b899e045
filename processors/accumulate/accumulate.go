// Package accumulate decides when a model trains, and on exactly what.
//
// It has two steps. Count watches the pairs and asks when a model looks due. Schedule answers
// those requests, a user's, and the one that follows each job. As the only writer of a model's
// jobs, it emits one job however many requests arrive. Neither step keeps a count of its own.
package accumulate

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/schemas"
)

// Processor is both steps of the accumulate stage. What it reads must be current when it is read.
type Processor struct {
	Styles interface {
		// Style returns a style with its defaults filled in.
		Style(ctx context.Context, name string) (schemas.Style, error)
	}
	Pairs interface {
		// Since counts a model's distinct pairs that lie beyond the spans.
		Since(ctx context.Context, model string, spans []schemas.Span) (int, error)
		// Snapshot names all of a model's pairs.
		Snapshot(ctx context.Context, model string) (spans []schemas.Span, pairs int, digest string, err error)
	}
	Jobs interface {
		// Last returns a model's latest job, which is zero if there is none, and whether it has yet to end.
		Last(ctx context.Context, model string) (job schemas.Job, running bool, err error)
		// Answer returns the job that a request led to, which is zero if there is none yet.
		Answer(ctx context.Context, request schemas.TrainingRequest) (schemas.Job, error)
		// Served returns a model's promoted generator, which is zero if there is none.
		Served(ctx context.Context, model string) (schemas.Checkpoint, error)
	}
}

// Count emits a request for each model of the batch that is due.
func (p Processor) Count(ctx context.Context, pairs []schemas.Pair) ([]schemas.TrainingRequest, error) {
	var requests []schemas.TrainingRequest
	seen := map[string]bool{}
	for _, pair := range pairs {
		if seen[pair.Style] {
			continue
		}
		seen[pair.Style] = true
		last, running, err := p.Jobs.Last(ctx, pair.Style)
		if err != nil {
			return nil, err
		}
		if running {
			continue // its ending asks again
		}
		if due, err := p.due(ctx, pair.Style, last); err != nil {
			return nil, err
		} else if due {
			requests = append(requests, schemas.TrainingRequest{Model: pair.Style})
		}
	}
	return requests, nil
}

// Schedule emits the job that a request calls for, if any. Calls for one model must not overlap.
func (p Processor) Schedule(ctx context.Context, request schemas.TrainingRequest) ([]schemas.Job, error) {
	if err := schemas.CheckStyle(request.Model); err != nil {
		return nil, fault.Permanent(err)
	}
	last, running, err := p.Jobs.Last(ctx, request.Model)
	if err != nil {
		return nil, err
	}
	if request.ID == "" {
		if due, err := p.due(ctx, request.Model, last); err != nil || !due || running {
			return nil, err
		}
	} else if answer, err := p.Jobs.Answer(ctx, request); err != nil || answer.ID != "" {
		return nil, err
	} else if running {
		return nil, fault.Wait(500*time.Millisecond, "job "+last.ID)
	}
	job, err := p.next(ctx, request, last)
	return []schemas.Job{job}, err
}

// due counts from the last job however that ended, so a failing job is not tried again on the same data.
func (p Processor) due(ctx context.Context, model string, last schemas.Job) (bool, error) {
	style, err := p.Styles.Style(ctx, model)
	if err != nil || *style.Threshold == 0 {
		return false, err
	}
	fresh, err := p.Pairs.Since(ctx, model, last.Data)
	return int64(fresh) >= *style.Threshold, err
}

func (p Processor) next(ctx context.Context, request schemas.TrainingRequest, last schemas.Job) (schemas.Job, error) {
	style, err := p.Styles.Style(ctx, request.Model)
	if err != nil {
		return schemas.Job{}, err
	}
	parent, err := p.Jobs.Served(ctx, request.Model)
	if err != nil {
		return schemas.Job{}, err
	}
	job := schemas.Job{
		ID: fmt.Sprintf("%s-%04d", request.Model, last.Sequence+1), Model: request.Model, Sequence: last.Sequence + 1,
		Request: request.ID, Parent: parent.ID, Base: cmp.Or(request.Base, parent.Base, style.Base),
		ClassifierBase: style.ClassifierBase, ExtendVocabulary: style.ExtendVocabulary, Epochs: request.Epochs, Device: request.Device,
	}
	job.Data, job.Pairs, job.Digest, err = p.Pairs.Snapshot(ctx, request.Model)
	return job, err
}
