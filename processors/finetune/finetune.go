// Package finetune sees that each job is run once, and asks for what comes after it.
package finetune

import (
	"context"
	"fmt"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/state/groups"
	"github.com/idiolect/idiolect/schemas"
)

// Processor is the finetune stage.
type Processor struct {
	Jobs interface {
		// Ending returns the event that ended a job, if one has.
		Ending(ctx context.Context, job schemas.Job) (schemas.Checkpoint, bool, error)
	}
	// Run returns a job's checkpoints, of which the last ends it. One that cannot be done ends as failed, which is not an error.
	Run func(context.Context, schemas.Job) ([]schemas.Event, error)
}

// Process emits the job's checkpoints, then requests that start the next job and synthesis, if they are due.
func (p Processor) Process(ctx context.Context, job schemas.Job) (events []schemas.Event, _ error) {
	if err := check(job); err != nil {
		return nil, fault.Permanent(err)
	}
	_, ended, err := p.Jobs.Ending(ctx, job)
	if err == nil && !ended {
		events, err = p.Run(ctx, job)
	}
	if err != nil {
		return nil, err
	}
	events = append(events, schemas.TrainingRequest{Model: job.Model})
	for _, style := range groups.OfJob(job) {
		events = append(events, schemas.SynthesisRequest{Style: style})
	}
	return events, ctx.Err() // an interrupted job has not failed: it resumes
}

func check(job schemas.Job) error {
	for _, name := range append([]string{job.Model}, job.Styles...) {
		if err := schemas.CheckStyle(name); err != nil {
			return err
		}
	}
	if job.ID != fmt.Sprintf("%s-%04d", job.Model, job.Sequence) {
		return fmt.Errorf("job id %q is not its model and sequence number", job.ID)
	}
	return nil
}
