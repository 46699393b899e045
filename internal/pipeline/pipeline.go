// Package pipeline runs the stream's stages, for up or for a command that waits on them, and keeps their dead letters.
package pipeline

import (
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/idiolect/idiolect/internal/config"
	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/state"
	"github.com/idiolect/idiolect/internal/state/groups"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
)

// Pipeline runs a topology's steps in this process.
type Pipeline struct {
	Topology
	Kafka   *streams.Client
	Jobs    *state.Jobs
	Ledger  *state.Ledger
	Notices *state.Notices
	Pairs   *state.Pairs
	Pools   *state.Pools
	Replies *state.Replies
	Styles  *state.Styles
	Follow  func(context.Context) error // keeps the index current

	Bindings              []config.Binding
	OnCluster, OwnVectors bool          // whether the broker is not the home's, and whether the vector store is
	Grace, Patience       time.Duration // a stage's, unless it has its own
	MostDrafts            int
	Home                  string
	Progress              io.Writer // receives progress bars
	// ReleaseVectors closes the home's vector store, for another process to open.
	ReleaseVectors func() error
}

// Up runs the stages, and beside them alongside, until ctx ends. It then drains.
func (p *Pipeline) Up(ctx context.Context, stages []string, alongside func(context.Context) error) (err error) {
	running, err := p.begin(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, running.stop()) }()
	if err := running.startAll(p.Named(stages...)); err != nil {
		return err
	}
	if NeedIndex(stages) { // keeping all of it current makes status and the next start quick
		running.group.Go(func() error {
			for {
				err := p.catchUp(running.ctx, slices.Contains(stages, "accumulate"))
				if err == nil || running.ctx.Err() != nil {
					return nil
				}
				p.Notices.Log(schemas.Notice{Stage: "the index", Message: err.Error(), Paused: true})
				fault.Sleep(running.ctx, 2*time.Second)
			}
		})
	}
	return alongside(running.ctx)
}

// NeedIndex reports whether some stages read the whole index.
func NeedIndex(stages []string) bool {
	return slices.ContainsFunc(stages, func(name string) bool {
		return slices.Contains([]string{"embed", "curate", "invert", "accumulate"}, name)
	})
}

// catchUp starts the index, and asks whether each model is due: a threshold may have been lowered past pairs that were counted long ago, or a target raised.
func (p *Pipeline) catchUp(ctx context.Context, accumulating bool) error {
	if err := p.Follow(ctx); err != nil || !accumulating {
		return err
	}
	names, err := p.Pairs.Styles(ctx)
	if err != nil {
		return err
	}
	for _, name := range names {
		style, err := p.Styles.Style(ctx, name)
		if err == nil {
			err = topics.TrainingRequests.Publish(ctx, p.Kafka, schemas.TrainingRequest{Model: groups.ModelOf(style)})
		}
		if err == nil && *style.SynthesisTarget > 0 {
			err = topics.SynthesisRequests.Publish(ctx, p.Kafka, schemas.SynthesisRequest{Style: name})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Ready reports why this process cannot work: Kafka does not answer.
func (p *Pipeline) Ready(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	if _, err := topics.Checkpoints.Ends(ctx, p.Kafka); err != nil {
		return errors.New("no answer from Kafka")
	}
	return nil
}

// Flow is how far a step of the topology has come, in all its processes.
type Flow struct {
	Step    string `json:"step"`
	Topic   string `json:"topic"`
	Done    int64  `json:"done"`
	Lag     int64  `json:"lag"`
	Running bool   `json:"running"`
}

// Flows follows the order of the stream.
func (p *Pipeline) Flows(ctx context.Context) ([]Flow, error) { return p.flows(ctx, p.steps()) }

func (p *Pipeline) flows(ctx context.Context, steps []Step) (flows []Flow, err error) {
	for _, s := range steps {
		flow := Flow{Step: s.name, Topic: s.topic}
		if flow.Done, flow.Lag, err = s.consumed(ctx, p.Kafka, s.name); err == nil {
			flow.Running, err = p.Kafka.Running(ctx, s.name)
		}
		if err != nil {
			return nil, err
		}
		flows = append(flows, flow)
	}
	return flows, nil
}

// WhileIdle calls look if no sentence is on its way to an outcome, and reports whether that held until it returned.
func (p *Pipeline) WhileIdle(ctx context.Context, look func() error) (bool, error) {
	before, err := p.flows(ctx, p.Pairing)
	if err != nil || slices.ContainsFunc(before, func(f Flow) bool { return f.Lag > 0 }) {
		return false, err
	} else if err := look(); err != nil {
		return false, err
	}
	after, err := p.flows(ctx, p.Pairing)
	return slices.Equal(before, after), err
}

// announcePause takes nil for a stage that is at work.
func (p *Pipeline) announcePause(ctx context.Context, stage string, cause error) {
	notice := schemas.Notice{Stage: stage}
	if cause != nil {
		notice.Message, notice.Paused, notice.NeedsUser = cause.Error(), true, fault.NeedsUser(cause)
	}
	if own, ok := cause.(interface{ Lane() string }); ok {
		notice.Model = own.Lane()
	}
	p.Notices.Publish(ctx, notice)
}
