package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/idiolect/idiolect/internal/config"
	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/state"
	"github.com/idiolect/idiolect/internal/state/groups"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
)

// Catalog says which checkpoints there are and which are served, and changes that.
type Catalog struct {
	Kafka       *streams.Client
	Jobs        *state.Jobs
	Styles      *state.Styles
	Notices     *state.Notices
	Corrections *state.Corrections
	Library     *Library
	Protect     config.Protect
	Keep        int // checkpoints to roll back to
}

// refusal is an error in what was asked for.
func refusal(format string, args ...any) error { return fault.Permanent(fmt.Errorf(format, args...)) }

// Serving returns the checkpoint of a kind that serves a style, which is zero if there is none.
func (c *Catalog) Serving(ctx context.Context, style, kind string) (schemas.Checkpoint, error) {
	err := c.Jobs.Sync(ctx)
	return c.Jobs.Serving(style, kind), err
}

// Generators returns the one that serves each style, of those that have one.
func (c *Catalog) Generators(ctx context.Context) (map[string]schemas.Checkpoint, error) {
	err := errors.Join(c.Jobs.Sync(ctx), c.Styles.Sync(ctx))
	served := map[string]schemas.Checkpoint{}
	for _, style := range c.Styles.WithLanguage() {
		if checkpoint := c.Jobs.Serving(style, schemas.KindGenerator); checkpoint.ID != "" {
			served[style] = checkpoint
		}
	}
	return served, err
}

// Latest returns what a model has promoted last, which is zero if there is nothing. Its styles may have newer ones of other models.
func (c *Catalog) Latest(ctx context.Context, model, kind string) (checkpoint schemas.Checkpoint, err error) {
	err = c.Jobs.Sync(ctx)
	if history := c.Jobs.Promoted(model, kind); len(history) > 0 {
		checkpoint = history[len(history)-1]
	}
	return checkpoint, err
}

// Generator finds one of a style's by its id. An empty id is the served one. A tainted one is refused.
func (c *Catalog) Generator(ctx context.Context, style, id string) (schemas.Checkpoint, error) {
	checkpoint, err := c.Serving(ctx, style, schemas.KindGenerator)
	if id != "" {
		checkpoint, err = c.find(ctx, id)
	}
	switch {
	case err != nil:
	case checkpoint.ID == "":
		err = refusal("no model yet for style %s: make one with `idiolect learn FILE --style %[1]s`", style)
	case checkpoint.Kind != schemas.KindGenerator || !groups.Has(checkpoint, style):
		err = refusal("checkpoint %s is a %s of %s: name a generator of %s", id, checkpoint.Kind, strings.Join(groups.Of(checkpoint), " and "), style)
	default:
		err = c.untainted(ctx, checkpoint)
	}
	return checkpoint, err
}

func (c *Catalog) find(ctx context.Context, id string) (schemas.Checkpoint, error) {
	all, err := c.Jobs.Checkpoints(ctx)
	if i := slices.IndexFunc(all, func(k schemas.Checkpoint) bool { return k.ID == id && k.Status != schemas.StatusFailed }); i >= 0 && id != "" {
		return all[i], nil
	} else if err == nil {
		err = refusal("there is no checkpoint %q: `idiolect checkpoints list` names them", id)
	}
	return schemas.Checkpoint{}, err
}

// Listed is a checkpoint, and whether it is the one in use.
type Listed struct {
	schemas.Checkpoint
	Served bool `json:"served"`
	Pinned bool `json:"pinned"`
}

// List lists how the jobs of a style ended, oldest first. An empty style is all.
func (c *Catalog) List(ctx context.Context, style string) (listed []Listed, _ error) {
	all, err := c.Jobs.Checkpoints(ctx)
	if err != nil {
		return nil, err
	}
	board, err := c.Notices.Board(ctx)
	for _, k := range all {
		serves := func(name string) bool {
			return k.ID != "" && cmp.Or(style, name) == name && board.InUse(c.Jobs.Serving(name, k.Kind)) == k.ID
		}
		if style == "" || groups.Has(k, style) {
			listed = append(listed, Listed{k, slices.ContainsFunc(groups.Of(k), serves), c.Jobs.Pinned(k.ID)})
		}
	}
	return listed, err
}
