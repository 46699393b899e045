package state

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	"github.com/idiolect/idiolect/internal/state/groups"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
)

// Jobs holds each model's jobs and how they ended.
type Jobs struct {
	table
	jobs        map[string][]schemas.Job
	checkpoints map[string][]schemas.Checkpoint    // the endings
	served      map[[2]string][]schemas.Checkpoint // by model and kind: the served checkpoint last, after those that a rollback returns to
	raised      map[[2]string]int64                // by style and checkpoint: the time that it counts as made at, since a person chose it
	pinned      map[string]bool                    // by checkpoint
	withdrawn   map[[2]string][]schemas.Checkpoint // by model and kind: the histories that withdrawals have ended
	forgettings []Forgetting
}

func newJobs(state *State) *Jobs {
	j := &Jobs{jobs: map[string][]schemas.Job{}, checkpoints: map[string][]schemas.Checkpoint{}, served: map[[2]string][]schemas.Checkpoint{}}
	j.raised, j.pinned, j.withdrawn = map[[2]string]int64{}, map[string]bool{}, map[[2]string][]schemas.Checkpoint{}
	fold(state, &j.table, topics.Jobs, func(job schemas.Job, _ streams.Record) {
		if job.Sequence > last(j.jobs[job.Model]).Sequence {
			j.jobs[job.Model] = append(j.jobs[job.Model], job)
		}
	})
	fold(state, &j.table, topics.Checkpoints, func(c schemas.Checkpoint, _ streams.Record) { j.add(c) })
	return j
}

// add applies the rules by which all readers agree: the first ending wins, and a stale parent cannot promote.
func (j *Jobs) add(c schemas.Checkpoint) {
	if c.Action == schemas.ActionForget {
		j.forgettings = append(j.forgettings, forgettingOf(c))
		return
	} else if c.Replaces == AboutFiles {
		j.retain(c)
		return
	} else if c.Action != "" {
		j.act(c)
		return
	}
	if _, ended := j.ending(c.Model, c.Job, c.Kind); ended {
		return
	}
	if c.Kind == schemas.KindGenerator && c.Status == schemas.StatusPromoted && c.Parent != last(j.promoted(c.Model, c.Kind)).ID {
		c.Status, c.Reason = schemas.StatusDeclined, "its parent was no longer the served checkpoint"
	}
	if c.Status == schemas.StatusPromoted {
		j.served[[2]string{c.Model, c.Kind}] = append(j.promoted(c.Model, c.Kind), c)
	}
	j.checkpoints[c.Model] = append(j.checkpoints[c.Model], c)
}

// act applies a person's action, unless another checkpoint has been promoted since they looked.
func (j *Jobs) act(c schemas.Checkpoint) {
	history := j.promoted(c.Model, c.Kind)
	if c.Replaces != last(history).ID {
		return
	} else if i := j.place(c); i >= 0 && len(j.checkpoints[c.Model][i].Files) < len(c.Files) { // pruned or trimmed since they looked
		if c.Files = j.checkpoints[c.Model][i].Files; len(c.Files) == 0 {
			return
		}
	}
	// It takes over the styles of the one that it replaces. Promoted again in its own place, it takes all of its own from other models.
	for _, style := range groups.Of(c) {
		if serving, at := j.serving(style, c.Kind); serving.ID == c.Replaces || c.ID == c.Replaces {
			j.raised[[2]string{style, c.ID}] = at + 1
		}
	}
	same := func(other schemas.Checkpoint) bool { return other.ID == c.ID }
	switch i := slices.IndexFunc(history, same); {
	case c.Action == schemas.ActionWithdraw:
		key := [2]string{c.Model, c.Kind}
		j.withdrawn[key], history = append(j.withdrawn[key], history...), nil
	case c.Action == schemas.ActionRollBack && i >= 0:
		history = history[:i+1]
	case c.Action == schemas.ActionPromote:
		history = append(slices.DeleteFunc(history, same), c)
	}
	j.served[[2]string{c.Model, c.Kind}] = history
}

func (j *Jobs) ending(model, job, kind string) (schemas.Checkpoint, bool) {
	for _, c := range slices.Backward(j.checkpoints[model]) {
		if c.Job == job && c.Kind == kind {
			return c, true
		}
	}
	return schemas.Checkpoint{}, false
}

func (j *Jobs) promoted(model, kind string) []schemas.Checkpoint {
	return slices.Clone(j.served[[2]string{model, kind}])
}

// Last returns a model's latest job, which is zero if there is none, and whether it has yet to end.
func (j *Jobs) Last(ctx context.Context, model string) (job schemas.Job, running bool, err error) {
	err = j.read(ctx, func() {
		job = last(j.jobs[model])
		_, ended := j.ending(model, job.ID, schemas.KindGenerator)
		running = job.ID != "" && !ended
	})
	return job, running, err
}

// RequestID is for a request for the job after the last, on the pairs of a digest. If the threshold brings that very job about first, it
// is the answer, and no second one trains on the same pairs.
func RequestID(last schemas.Job, digest string) string {
	return wish(last.Sequence+1, digest) + rand.Text()
}

func wish(sequence int, digest string) string { return fmt.Sprint(sequence, "/", digest, "/") }

// Meets reports whether a job has all that a request asks for.
func Meets(job schemas.Job, request schemas.TrainingRequest) bool {
	for key, value := range request.Recipe {
		if own, ok := job.Recipe[key]; !ok || own != value {
			return false
		}
	}
	return cmp.Or(request.Base, job.Base) == job.Base && cmp.Or(request.Epochs, job.Epochs) == job.Epochs &&
		(job.Device == "" || cmp.Or(request.Device, job.Device) == job.Device)
}

// Answer returns the job that a request led to, which is zero if there is none yet.
func (j *Jobs) Answer(ctx context.Context, request schemas.TrainingRequest) (answer schemas.Job, err error) {
	err = j.read(ctx, func() {
		for _, job := range j.jobs[request.Model] {
			wished := job.Request == "" && strings.HasPrefix(request.ID, wish(job.Sequence, job.Digest)) && Meets(job, request)
			if wished || job.Request == request.ID {
				answer = job
			}
		}
	})
	return answer, err
}

// Ending returns the event that ended a job, if one has.
func (j *Jobs) Ending(ctx context.Context, job schemas.Job) (ending schemas.Checkpoint, ended bool, err error) {
	err = j.read(ctx, func() { ending, ended = j.ending(job.Model, job.ID, schemas.KindGenerator) })
	return ending, ended, err
}

// Served returns the generator that a model's next job continues from. If there is none, it has at most the base of one that was withdrawn.
func (j *Jobs) Served(ctx context.Context, model string) (served schemas.Checkpoint, err error) {
	err = j.read(ctx, func() {
		if served = last(j.promoted(model, schemas.KindGenerator)); served.ID == "" {
			served.Base = last(j.withdrawn[[2]string{model, schemas.KindGenerator}]).Base
		}
	})
	return served, err
}

// Promoted returns a model's promoted checkpoints of a kind, oldest first. It does not ask the
// broker, so it works during an outage and may be a moment behind.
func (j *Jobs) Promoted(model, kind string) (promoted []schemas.Checkpoint) {
	j.peek(func() { promoted = j.promoted(model, kind) })
	return promoted
}

// Serving is the one rule for which checkpoint of a kind serves a style: the newest of the promoted ones that have learnt it,
// or zero. So a style that changes its group keeps its model until the next one is there. Like Promoted, it does not ask the broker.
func (j *Jobs) Serving(style, kind string) (newest schemas.Checkpoint) {
	j.peek(func() { newest, _ = j.serving(style, kind) })
	return newest
}

func (j *Jobs) serving(style, kind string) (newest schemas.Checkpoint, newestAt int64) {
	for key, history := range j.served {
		c := last(history)
		if at := max(c.At, j.raised[[2]string{style, c.ID}]); key[1] == kind && groups.Has(c, style) && at >= newestAt {
			newest, newestAt = c, at
		}
	}
	return newest, newestAt
}

// ModelsWith lists the models that have had a job with a style.
func (j *Jobs) ModelsWith(ctx context.Context, style string) (models []string, err error) {
	err = j.read(ctx, func() {
		for model, jobs := range j.jobs {
			if slices.ContainsFunc(jobs, func(job schemas.Job) bool { return slices.Contains(groups.OfJob(job), style) }) {
				models = append(models, model)
			}
		}
	})
	slices.Sort(models)
	return models, err
}

// Checkpoints returns how every model's jobs ended, oldest first.
func (j *Jobs) Checkpoints(ctx context.Context) (all []schemas.Checkpoint, err error) {
	err = j.read(ctx, func() {
		for _, checkpoints := range j.checkpoints {
			all = append(all, checkpoints...)
		}
	})
	slices.SortStableFunc(all, func(a, b schemas.Checkpoint) int { return int(a.At - b.At) })
	return all, err
}

func last[T any](items []T) (item T) {
	if len(items) > 0 {
		item = items[len(items)-1]
	}
	return item
}
