package app

import (
	"context"
	"slices"

	"github.com/idiolect/idiolect/internal/state/groups"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/schemas"
)

// Flow is how far a step of the topology has come, in all its processes.
type Flow struct {
	Step    string `json:"step"`
	Topic   string `json:"topic"`
	Done    int64  `json:"done"`
	Lag     int64  `json:"lag"`
	Running bool   `json:"running"`
}

// Flows follows the order of the stream.
func (a *App) Flows(ctx context.Context) (flows []Flow, err error) {
	for _, s := range topology {
		flow := Flow{Step: s.name, Topic: s.topic}
		if flow.Done, flow.Lag, err = s.consumed(ctx, a.Kafka, s.name); err == nil {
			flow.Running, err = a.Kafka.Running(ctx, s.name)
		}
		if err != nil {
			return nil, err
		}
		flows = append(flows, flow)
	}
	return flows, nil
}

// Listed is a checkpoint, and whether it is the one in use.
type Listed struct {
	schemas.Checkpoint
	Served bool `json:"served"`
}

// Checkpoints lists how the jobs of a style ended, oldest first. An empty style is all.
func (a *App) Checkpoints(ctx context.Context, style string) (listed []Listed, _ error) {
	all, err := a.State.Jobs.Checkpoints(ctx)
	for _, c := range all {
		if history := a.State.Jobs.Promoted(c.Model, c.Kind); style == "" || groups.Has(c, style) {
			listed = append(listed, Listed{c, len(history) > 0 && history[len(history)-1].ID == c.ID})
		}
	}
	return listed, err
}

// Learning is where a style's training stands.
type Learning struct {
	Fresh     int              `json:"fresh"` // pairs since the last job
	Threshold int64            `json:"threshold"`
	Steps     []schemas.Notice `json:"steps"` // of the model that is being trained, if one is
}

// Learning reads a style's.
func (a *App) Learning(ctx context.Context, name string) (l Learning, _ error) {
	style, err := a.State.Styles.Style(ctx, name)
	if err != nil {
		return l, err
	}
	job, running, err := a.State.Jobs.Last(ctx, groups.ModelOf(style))
	if err != nil {
		return l, err
	}
	if l.Threshold = *style.Threshold; !slices.Contains(groups.OfJob(job), name) {
		job.Data = nil
	}
	if l.Fresh, err = a.State.Pairs.Since(ctx, name, job.Data); err != nil || !running {
		return l, err
	}
	steps, err := recent(ctx, a, topics.Notices, recentNotices, func(n schemas.Notice) bool {
		return n.Steps > 0 && (n.Message == job.ID+" "+schemas.KindGenerator || n.Message == job.ID+" "+schemas.KindClassifier)
	})
	for i, n := range steps { // newest first
		if i > 0 && (n.Message != steps[0].Message || n.Step > steps[i-1].Step) {
			break
		}
		l.Steps = append(l.Steps, n)
	}
	slices.Reverse(l.Steps)
	return l, err
}
