package forward

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/state/groups"
	"github.com/idiolect/idiolect/schemas"
)

// Scheduler holds back a job that the threshold calls for until its styles have their forward pairs. By then there is the most to show the
// teacher, and the new pairs fall within that job, so they bring about no other. A job that a person asks for is not held.
type Scheduler struct {
	svc      *Service
	schedule func(context.Context, schemas.TrainingRequest) ([]schemas.Job, error)
	due      chan schemas.Job
	// By model: the id of the last job whose forward pairs have been seen to, or nothing while that is under way.
	prepared sync.Map
}

// Before wraps the step that schedules jobs.
func (svc *Service) Before(schedule func(context.Context, schemas.TrainingRequest) ([]schemas.Job, error)) *Scheduler {
	quiet := *svc
	quiet.Progress = io.Discard
	return &Scheduler{svc: &quiet, schedule: schedule, due: make(chan schemas.Job)}
}

// Schedule leaves the asking to Work, so that other models' jobs go on meanwhile.
func (s *Scheduler) Schedule(ctx context.Context, request schemas.TrainingRequest) ([]schemas.Job, error) {
	wait := fault.Wait(time.Second, "forward pairs")
	prepared, _ := s.prepared.Load(request.Model)
	if request.ID == "" && prepared == "" {
		return nil, wait
	}
	jobs, err := s.schedule(ctx, request)
	if err != nil || request.ID != "" || len(jobs) == 0 || prepared == jobs[0].ID || !slices.ContainsFunc(groups.OfJob(jobs[0]), func(style string) bool { return s.svc.wanted(style) > 0 }) {
		return jobs, err
	}
	s.prepared.Store(request.Model, "")
	select {
	case s.due <- jobs[0]:
	case <-ctx.Done():
		s.prepared.Delete(request.Model)
	}
	return nil, wait
}

// Work makes the pairs, until ctx ends. A job goes ahead whatever becomes of them, and the next one tries again.
func (s *Scheduler) Work(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	for {
		select {
		case <-ctx.Done():
			return
		case job := <-s.due:
			running.Go(func() {
				for _, style := range groups.OfJob(job) {
					made, err := s.svc.Bundled(ctx, style)
					if ctx.Err() != nil {
						return
					}
					s.tell(ctx, style, made, err)
				}
				s.prepared.Store(job.Model, job.ID)
			})
		}
	}
}

func (s *Scheduler) tell(ctx context.Context, style string, made Made, err error) {
	message := fmt.Sprintf("style %s has %d new forward pairs", style, made.Passed)
	if cause := cmp.Or(err, made.Stopped); cause != nil {
		message += ", and trains without the rest: " + cause.Error()
	} else if made.Passed == 0 {
		return
	}
	s.svc.Notices.Publish(ctx, schemas.Notice{Stage: "accumulate", Model: style, Message: message})
}
