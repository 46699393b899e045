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
	"maps"
	"slices"
	"time"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/state/groups"
	"github.com/idiolect/idiolect/schemas"
)

// Processor is both steps of the accumulate stage. What it reads must be current when it is read.
type Processor struct {
	Styles interface {
		// Style returns a style with its defaults filled in.
		Style(ctx context.Context, name string) (schemas.Style, error)
		// Sharing returns the styles whose pairs train a model, in order.
		Sharing(ctx context.Context, model string) ([]schemas.Style, error)
	}
	Pairs interface {
		// Since counts a style's distinct pairs that lie beyond the spans.
		Since(ctx context.Context, style string, spans []schemas.Span) (int, error)
		// Snapshot names all the pairs of some styles.
		Snapshot(ctx context.Context, styles ...string) (spans []schemas.Span, pairs int, digest string, err error)
	}
	Jobs interface {
		// Last returns a model's latest job, which is zero if there is none, and whether it has yet to end.
		Last(ctx context.Context, model string) (job schemas.Job, running bool, err error)
		// Answer returns the job that a request led to, which is zero if there is none yet.
		Answer(ctx context.Context, request schemas.TrainingRequest) (schemas.Job, error)
		// Served returns a model's promoted generator, which is zero if there is none.
		Served(ctx context.Context, model string) (schemas.Checkpoint, error)
	}
	// Usual has the epochs and the recipe of a job whose request leaves them open.
	Usual schemas.TrainingRequest
}

// Count emits a request for each model of the batch that is due.
func (p Processor) Count(ctx context.Context, pairs []schemas.Pair) ([]schemas.TrainingRequest, error) {
	var requests []schemas.TrainingRequest
	seen := map[string]bool{}
	for _, pair := range pairs {
		if seen[pair.Style] || pair.Origin == schemas.OriginDistilled { // whose command asks for its own job
			continue
		}
		seen[pair.Style] = true
		style, err := p.Styles.Style(ctx, pair.Style)
		if err != nil {
			return nil, err
		}
		model := groups.ModelOf(style)
		last, running, err := p.Jobs.Last(ctx, model)
		if err != nil {
			return nil, err
		}
		if running {
			continue // its ending asks again
		}
		if due, err := p.due(ctx, last, style); err != nil {
			return nil, err
		} else if due {
			requests = append(requests, schemas.TrainingRequest{Model: model})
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
	styles, err := p.Styles.Sharing(ctx, request.Model)
	if err != nil {
		return nil, err
	}
	if request.ID == "" {
		if due, err := p.due(ctx, last, styles...); err != nil || !due || running {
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

// due is so once any of the styles has reached its threshold. It counts from the last job
// however that ended, so a failing job is not tried again on the same data.
func (p Processor) due(ctx context.Context, last schemas.Job, styles ...schemas.Style) (bool, error) {
	for _, style := range styles {
		if *style.Threshold == 0 {
			continue
		}
		var seen []schemas.Span
		if slices.Contains(groups.OfJob(last), style.Name) {
			seen = last.Data
		}
		if fresh, err := p.Pairs.Since(ctx, style.Name, seen); err != nil || int64(fresh) >= *style.Threshold {
			return err == nil, err
		}
	}
	return false, nil
}

// Members lists the styles that a model's next job would have: those that share it and have pairs.
func (p Processor) Members(ctx context.Context, model string) (names []string, _ error) {
	styles, err := p.Styles.Sharing(ctx, model)
	for _, style := range styles {
		if pairs, err := p.Pairs.Since(ctx, style.Name, nil); err != nil {
			return nil, err
		} else if pairs > 0 {
			names = append(names, style.Name)
		}
	}
	return names, err
}

// next takes each choice of a base from the first style that makes one.
func (p Processor) next(ctx context.Context, request schemas.TrainingRequest, last schemas.Job) (schemas.Job, error) {
	members, err := p.Members(ctx, request.Model)
	if err != nil {
		return schemas.Job{}, err
	}
	parent, err := p.Jobs.Served(ctx, request.Model)
	if err != nil {
		return schemas.Job{}, err
	}
	job := schemas.Job{
		ID: fmt.Sprintf("%s-%04d", request.Model, last.Sequence+1), Model: request.Model, Styles: groups.Listing(request.Model, members), Sequence: last.Sequence + 1,
		Request: request.ID, Parent: parent.ID, Epochs: cmp.Or(request.Epochs, p.Usual.Epochs), Device: request.Device, Recipe: map[string]string{},
	}
	maps.Copy(job.Recipe, p.Usual.Recipe)
	maps.Copy(job.Recipe, request.Recipe)
	var styles []schemas.Style
	for _, name := range members {
		style, err := p.Styles.Style(ctx, name)
		if err != nil {
			return job, err
		}
		styles, job.ClassifierBase = append(styles, style), cmp.Or(job.ClassifierBase, style.ClassifierBase)
		job.ExtendVocabulary = job.ExtendVocabulary || style.ExtendVocabulary
	}
	job.Base = cmp.Or(request.Base, groups.NextBase(parent, styles...))
	job.Data, job.Pairs, job.Digest, err = p.Pairs.Snapshot(ctx, members...)
	return job, err
}
