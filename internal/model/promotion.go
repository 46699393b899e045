package model

import (
	"cmp"
	"context"
	"errors"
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
		err = refusal("checkpoint %s belongs to style %s, not %s", id, strings.Join(groups.Of(checkpoint), " and "), style)
	}
	if err != nil {
		return checkpoint, err
	}
	return checkpoint, c.act(ctx, schemas.ActionPromote, style, checkpoint)
}

// Earlier returns the generator that served a style before the current one, which is zero if there is none.
func (c *Catalog) Earlier(ctx context.Context, style string) (earlier schemas.Checkpoint, _ error) {
	served, err := c.Serving(ctx, style, schemas.KindGenerator)
	if history := c.Jobs.Promoted(served.Model, schemas.KindGenerator); len(history) > 1 {
		earlier = history[len(history)-2]
	}
	return earlier, err
}

// RollBack has the earlier generator served, for the whole group if the style is in one.
func (c *Catalog) RollBack(ctx context.Context, style string) (schemas.Checkpoint, error) {
	earlier, err := c.Earlier(ctx, style)
	if err != nil {
		return earlier, err
	} else if earlier.ID == "" {
		return earlier, refusal("style %s has no earlier checkpoint to go back to: `idiolect checkpoints promote ID` serves any that is listed", style)
	}
	return earlier, c.act(ctx, schemas.ActionRollBack, style, earlier)
}

// act returns once the checkpoint serves the style, or if that is empty, any of its own.
func (c *Catalog) act(ctx context.Context, action, style string, checkpoint schemas.Checkpoint) error {
	serves := func() bool {
		return slices.ContainsFunc(groups.Of(checkpoint), func(name string) bool {
			return cmp.Or(style, name) == name && c.Jobs.Serving(name, checkpoint.Kind).ID == checkpoint.ID
		})
	}
	latest, err := c.Latest(ctx, checkpoint.Model, checkpoint.Kind)
	if err != nil || serves() {
		return err
	}
	if err := c.untainted(ctx, checkpoint); err != nil {
		return err
	}
	if _, err := c.Library.Store.Verify(ctx, checkpoint, false); err != nil {
		return err
	}
	for range 2 { // the first makes it its model's latest, and a second takes its styles from another model
		checkpoint.Action, checkpoint.Replaces, checkpoint.Status = action, latest.ID, schemas.StatusPromoted
		if err := topics.Checkpoints.Publish(ctx, c.Kafka, checkpoint); err != nil {
			return err
		}
		if latest, err = c.Latest(ctx, checkpoint.Model, checkpoint.Kind); err != nil || serves() {
			return err
		} else if latest.ID != checkpoint.ID {
			break
		}
	}
	return errors.New("another checkpoint was promoted meanwhile: look at `idiolect checkpoints list`, and run the command again")
}
