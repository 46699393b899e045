package app

import (
	"context"

	"github.com/idiolect/idiolect/internal/state"
	"github.com/idiolect/idiolect/internal/topics"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
)

// Status is the ledger of every style.
type Status struct {
	Styles map[string]StyleStatus `json:"styles"`
	// Undecodable counts the dead records that belong to no sentence.
	Undecodable int `json:"undecodable"`
}

// StyleStatus is one style's ledger and model.
type StyleStatus struct {
	state.Tally
	Pairs      int     `json:"pairs"`
	Checkpoint *string `json:"checkpoint"` // null until one is served
	Training   *string `json:"training"`   // the job that has yet to end, or null
}

// Status reads the ledger from the topics.
func (a *App) Status(ctx context.Context) (Status, error) {
	tallies, undecodable, err := a.State.Ledger.Tallies(ctx)
	if err != nil {
		return Status{}, err
	}
	declared, err := a.State.Styles.Declared(ctx)
	if err != nil {
		return Status{}, err
	}
	for name := range declared {
		if _, ok := tallies[name]; !ok {
			tallies[name] = state.Tally{}
		}
	}
	status := Status{Styles: map[string]StyleStatus{}, Undecodable: undecodable}
	for name, tally := range tallies {
		style := StyleStatus{Tally: tally}
		if style.Pairs, err = a.State.Pairs.Since(ctx, name, nil); err != nil {
			return Status{}, err
		}
		job, running, err := a.State.Jobs.Last(ctx, name)
		if err != nil {
			return Status{}, err
		}
		if running {
			style.Training = &job.ID
		}
		if promoted := a.State.Jobs.Promoted(name, schemas.KindGenerator); len(promoted) > 0 {
			style.Checkpoint = &promoted[len(promoted)-1].ID
		}
		status.Styles[name] = style
	}
	return status, nil
}

// Demonstrations returns a style's pool as it is now.
func (a *App) Demonstrations(ctx context.Context, style string) ([]schemas.Demonstration, error) {
	if err := a.State.Pools.Sync(ctx); err != nil {
		return nil, err
	}
	demonstrations, _, err := a.State.Pools.Pool(ctx, style)
	return demonstrations, err
}

// Rejections returns one verdict for each of a style's sentences whose outcome is rejected.
func (a *App) Rejections(ctx context.Context, style string) ([]schemas.Rejection, error) {
	if err := a.State.Ledger.Sync(ctx); err != nil {
		return nil, err
	}
	var rejections []schemas.Rejection
	index := map[string]int{}
	err := topics.Rejected.Scan(ctx, a.Kafka, func(r schemas.Rejection, _ streams.Record) error {
		if outcome, _ := a.State.Ledger.Find(r.ID); r.Style != style || outcome != state.Rejected {
			return nil
		}
		if i, seen := index[r.ID]; !seen {
			index[r.ID], rejections = len(rejections), append(rejections, r)
		} else if r.Revision > rejections[i].Revision {
			rejections[i] = r
		}
		return nil
	})
	return rejections, err
}
