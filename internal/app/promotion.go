package app

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/idiolect/idiolect/internal/state/groups"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/schemas"
)

func now() int64 { return time.Now().UnixMilli() }

// serving is the generator that serves a style, which is zero if there is none.
func (a *App) serving(ctx context.Context, style string) (schemas.Checkpoint, error) {
	err := a.State.Jobs.Sync(ctx)
	return a.State.Jobs.Serving(style), err
}

// inUse is a model's promoted checkpoint of a kind, which is zero if there is none.
func (a *App) inUse(ctx context.Context, model, kind string) (checkpoint schemas.Checkpoint, err error) {
	err = a.State.Jobs.Sync(ctx)
	if history := a.State.Jobs.Promoted(model, kind); len(history) > 0 {
		checkpoint = history[len(history)-1]
	}
	return checkpoint, err
}

func (a *App) findCheckpoint(ctx context.Context, id string) (schemas.Checkpoint, error) {
	all, err := a.State.Jobs.Checkpoints(ctx)
	if i := slices.IndexFunc(all, func(c schemas.Checkpoint) bool { return c.ID == id && c.Status != schemas.StatusFailed }); i >= 0 && id != "" {
		return all[i], nil
	} else if err == nil {
		err = fmt.Errorf("there is no checkpoint %q: `idiolect checkpoints list` names them", id)
	}
	return schemas.Checkpoint{}, err
}

// Promote has a checkpoint served, whatever its verdict was. A style that is not empty must be its own.
func (a *App) Promote(ctx context.Context, style, id string) (schemas.Checkpoint, error) {
	checkpoint, err := a.findCheckpoint(ctx, id)
	if err == nil && style != "" && !groups.Has(checkpoint, style) {
		err = fmt.Errorf("checkpoint %s belongs to style %s, not %s", id, strings.Join(groups.Of(checkpoint), " and "), style)
	}
	if err != nil {
		return checkpoint, err
	}
	return checkpoint, a.act(ctx, schemas.ActionPromote, checkpoint)
}

// RollBack has the generator served that was so before the current one, for the whole group if the style is in one.
func (a *App) RollBack(ctx context.Context, style string) (schemas.Checkpoint, error) {
	served, err := a.serving(ctx, style)
	if err != nil {
		return schemas.Checkpoint{}, err
	}
	history := a.State.Jobs.Promoted(served.Model, schemas.KindGenerator)
	if len(history) < 2 {
		return schemas.Checkpoint{}, fmt.Errorf("style %s has no earlier checkpoint to go back to: `idiolect checkpoints promote ID` serves any that is listed", style)
	}
	earlier := history[len(history)-2]
	return earlier, a.act(ctx, schemas.ActionRollBack, earlier)
}

func (a *App) act(ctx context.Context, action string, checkpoint schemas.Checkpoint) error {
	served, err := a.inUse(ctx, checkpoint.Model, checkpoint.Kind)
	if err != nil || served.ID == checkpoint.ID {
		return err
	}
	if tainted, err := a.tainted(ctx, checkpoint); err != nil {
		return err
	} else if tainted {
		return fmt.Errorf("checkpoint %s has learnt from sentences that were forgotten since, so it is not served again", checkpoint.ID)
	}
	if _, err := a.store.Verify(ctx, checkpoint, false); err != nil {
		return err
	}
	checkpoint.Action, checkpoint.Replaces, checkpoint.Status = action, served.ID, schemas.StatusPromoted
	if err := topics.Checkpoints.Publish(ctx, a.Kafka, checkpoint); err != nil {
		return err
	}
	if served, err = a.inUse(ctx, checkpoint.Model, checkpoint.Kind); err == nil && served.ID != checkpoint.ID {
		err = fmt.Errorf("checkpoint %s was promoted meanwhile: look at it, and run the command again", served.ID)
	}
	return err
}
