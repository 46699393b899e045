package model

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/idiolect/idiolect/internal/state"
	"github.com/idiolect/idiolect/internal/state/groups"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/schemas"
)

// A checkpoint with this setting is pruned by itself. Those of earlier releases lack it, and stay until their owner asks.
const (
	Retention = "retention"
	Automatic = "automatic"
)

// Pruning says which checkpoints to look at.
type Pruning struct {
	Style         string // empty is all
	OnlyAutomatic bool
	DryRun        bool
}

// Pruned is what a checkpoint loses: all its files, or its training weights.
type Pruned struct {
	ID    string
	Whole bool
	Bytes int64
}

func aboutFiles(k schemas.Checkpoint, action string) schemas.Checkpoint {
	return schemas.Checkpoint{ID: k.ID, Model: k.Model, Kind: k.Kind, Action: action, Replaces: state.AboutFiles, At: time.Now().UnixMilli()}
}

// Pin keeps a checkpoint's files from being pruned, or lets them go again.
func (c *Catalog) Pin(ctx context.Context, id string, pinned bool) error {
	k, err := c.find(ctx, id)
	if err == nil {
		err = topics.Checkpoints.Publish(ctx, c.Kafka, aboutFiles(k, map[bool]string{true: schemas.ActionPin, false: schemas.ActionUnpin}[pinned]))
	}
	if err == nil {
		err = c.Jobs.Sync(ctx)
	}
	if err == nil && pinned && !c.Jobs.Pinned(id) {
		return refusal("checkpoint %s has been deleted already", id)
	}
	return err
}

// Prune leaves whole the served checkpoints, the pinned ones, and each model's latest, which a person may yet promote.
// Those to roll back to lose their training weights, and the rest all. It also finishes any call that was interrupted.
func (c *Catalog) Prune(ctx context.Context, how Pruning) (pruned []Pruned, _ error) {
	before, err := c.Jobs.Checkpoints(ctx)
	if err != nil {
		return nil, err
	}
	latest := map[[2]string]string{}
	for _, k := range before {
		if k.ID != "" {
			latest[[2]string{k.Model, k.Kind}] = k.ID
		}
	}
	taint := sync.OnceValues(func() (Taint, error) { return c.Taint(ctx, "", nil) })
	var events []schemas.Checkpoint
	for _, k := range before {
		history := c.Jobs.BeforeWithdrawals(k.Model, k.Kind) // those that have not learnt the forgotten text may be promoted again
		if len(history) > 0 {
			t, err := taint()
			if err != nil {
				return nil, err
			}
			history = slices.DeleteFunc(history, t.Has)
		}
		history = append(history, c.Jobs.Promoted(k.Model, k.Kind)...)
		slices.Reverse(history)
		age := slices.IndexFunc(history, func(other schemas.Checkpoint) bool { return other.ID == k.ID })
		if age == 0 || latest[[2]string{k.Model, k.Kind}] == k.ID || c.Jobs.Pinned(k.ID) ||
			how.OnlyAutomatic && k.Settings[Retention] != Automatic || how.Style != "" && !groups.Has(k, how.Style) {
			continue
		}
		p := Pruned{ID: k.ID, Whole: age < 0 || age > c.Keep}
		for _, file := range k.Files {
			if p.Whole || state.Trains(file) {
				p.Bytes += file.Size
			}
		}
		if p.Bytes > 0 {
			pruned, events = append(pruned, p), append(events, aboutFiles(k, map[bool]string{true: schemas.ActionPrune, false: schemas.ActionTrim}[p.Whole]))
		}
	}
	if how.DryRun || how.OnlyAutomatic && len(events) == 0 {
		return pruned, nil
	} else if err := topics.Checkpoints.Publish(ctx, c.Kafka, events...); err != nil {
		return nil, err
	}
	after, err := c.Jobs.Checkpoints(ctx)
	if err != nil {
		return nil, err
	}
	return pruned, c.Library.Store.Shed(ctx, after)
}
