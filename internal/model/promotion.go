package model

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/idiolect/idiolect/internal/state/groups"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/schemas"
)

// Promote has a checkpoint served, whatever its verdict was. A style that is not empty must be its own.
func (c *Catalog) Promote(ctx context.Context, style, id string) (schemas.Checkpoint, error) {
	checkpoint, err := c.find(ctx, id)
	if err == nil && style != "" && !groups.Has(checkpoint, style) {
		err = fmt.Errorf("checkpoint %s belongs to style %s, not %s", id, strings.Join(groups.Of(checkpoint), " and "), style)
	}
	if err != nil {
		return checkpoint, err
	}
	return checkpoint, c.act(ctx, schemas.ActionPromote, checkpoint)
}

// RollBack has the generator served that was so before the current one, for the whole group if the style is in one.
func (c *Catalog) RollBack(ctx context.Context, style string) (schemas.Checkpoint, error) {
	served, err := c.Serving(ctx, style, schemas.KindGenerator)
	if err != nil {
		return schemas.Checkpoint{}, err
	}
	history := c.State.Jobs.Promoted(served.Model, schemas.KindGenerator)
	if len(history) < 2 {
		return schemas.Checkpoint{}, fmt.Errorf("style %s has no earlier checkpoint to go back to: `idiolect checkpoints promote ID` serves any that is listed", style)
	}
	earlier := history[len(history)-2]
	return earlier, c.act(ctx, schemas.ActionRollBack, earlier)
}

func (c *Catalog) act(ctx context.Context, action string, checkpoint schemas.Checkpoint) error {
	served, err := c.Latest(ctx, checkpoint.Model, checkpoint.Kind)
	if err != nil || served.ID == checkpoint.ID {
		return err
	}
	if tainted, err := c.Tainted(ctx, checkpoint); err != nil {
		return err
	} else if tainted {
		return fmt.Errorf("checkpoint %s has learnt from sentences that were forgotten since, so it is not served again", checkpoint.ID)
	}
	if _, err := c.Library.Store.Verify(ctx, checkpoint, false); err != nil {
		return err
	}
	checkpoint.Action, checkpoint.Replaces, checkpoint.Status = action, served.ID, schemas.StatusPromoted
	if err := topics.Checkpoints.Publish(ctx, c.State.Kafka, checkpoint); err != nil {
		return err
	}
	if served, err = c.Latest(ctx, checkpoint.Model, checkpoint.Kind); err == nil && served.ID != checkpoint.ID {
		err = fmt.Errorf("checkpoint %s was promoted meanwhile: look at it, and run the command again", served.ID)
	}
	return err
}

// Tainted reports whether a checkpoint has learnt from a pair that was forgotten since.
func (c *Catalog) Tainted(ctx context.Context, checkpoint schemas.Checkpoint) (bool, error) {
	if checkpoint.ID == "" {
		return false, nil
	}
	_, _, retractions, err := c.State.Pairs.Against(ctx, checkpoint.Data, groups.Of(checkpoint)...)
	return slices.ContainsFunc(retractions, func(r schemas.Pair) bool { return r.Retracted == schemas.RetractedForgotten }), err
}
