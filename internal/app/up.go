package app

import (
	"context"
	"errors"
	"time"

	"github.com/prometheus/client_golang/prometheus/collectors"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/state/groups"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/schemas"
)

// Up runs the stages, and beside them alongside, until ctx ends. It then drains.
func (a *App) Up(ctx context.Context, stages []string, alongside func(context.Context) error) (err error) {
	crew, err := a.newCrew(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, crew.stop()) }()
	if err := a.redeclareStyles(ctx); err != nil {
		return err
	}
	if err := crew.startAll(stepsOf(stages)); err != nil {
		return err
	}
	a.Metrics.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	// These stages need the index. Keeping all of it current makes status and the next start quick.
	if crew.started["curate"] || crew.started["invert"] || crew.started["accumulate"] {
		a.Metrics.MustRegister(ledgerCollector{a})
		crew.group.Go(func() error {
			a.keepTrying(crew.ctx, func() error { return a.catchUp(crew.ctx, crew.started["accumulate"]) })
			return nil
		})
	}
	return alongside(crew.ctx)
}

// catchUp starts the index, and asks whether each model is due: a threshold may have been lowered past pairs that were counted long ago, or a target raised.
func (a *App) catchUp(ctx context.Context, accumulating bool) error {
	if err := a.State.Follow(ctx); err != nil || !accumulating {
		return err
	}
	names, err := a.State.Pairs.Styles(ctx)
	if err != nil {
		return err
	}
	for _, name := range names {
		style, err := a.State.Styles.Style(ctx, name)
		if err == nil {
			err = topics.TrainingRequests.Publish(ctx, a.Kafka, schemas.TrainingRequest{Model: groups.ModelOf(style)})
		}
		if err == nil && *style.SynthesisTarget > 0 {
			err = topics.SynthesisRequests.Publish(ctx, a.Kafka, schemas.SynthesisRequest{Style: name})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (a *App) keepTrying(ctx context.Context, try func() error) {
	for err := try(); err != nil && ctx.Err() == nil; err = try() {
		a.log(schemas.Notice{Stage: "the index", Message: err.Error(), Paused: true})
		fault.Sleep(ctx, 2*time.Second)
	}
}

// Ready reports why this process cannot work: Kafka does not answer.
func (a *App) Ready(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	if _, err := topics.Checkpoints.Ends(ctx, a.Kafka); err != nil {
		return errors.New("no answer from Kafka")
	}
	return nil
}
