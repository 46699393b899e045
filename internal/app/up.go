package app

import (
	"context"
	"errors"

	"github.com/idiolect/idiolect/internal/topics"
	"github.com/idiolect/idiolect/schemas"
)

// Up runs the stages, and beside them alongside, until ctx ends. It then drains.
func (a *App) Up(ctx context.Context, stages []string, alongside func(context.Context) error) (err error) {
	a.logNotices = true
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
	// A threshold may have been lowered past pairs that were counted long ago.
	if crew.started["accumulate"] {
		models, err := a.State.Pairs.Models(ctx)
		for i := 0; err == nil && i < len(models); i++ {
			err = topics.TrainingRequests.Publish(ctx, a.Kafka, schemas.TrainingRequest{Model: models[i]})
		}
		if err != nil {
			return err
		}
	}
	return alongside(crew.ctx)
}
