package state

import (
	"context"
	"slices"

	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
)

// enoughImported demonstrations make a pool without any drafts.
const enoughImported = 8

// Pools holds each style's demonstrations.
type Pools struct {
	table
	byStyle map[string]*pool
}

// pool's slices are replaced, never changed, so readers may keep them.
type pool struct {
	schemas.Pool // all its demonstrations, and the figures of the latest drafting
	usable       []schemas.Demonstration
	drafted      bool
	removals     int
}

func newPools(state *State) *Pools {
	p := &Pools{byStyle: map[string]*pool{}}
	fold(state, &p.table, topics.Demonstrations, func(event schemas.Pool, _ streams.Record) { at(p.byStyle, event.Style).add(event) })
	return p
}

func (p *pool) add(event schemas.Pool) {
	drafts := event.Origin == schemas.OriginTeacher
	if event.Generation > 0 && drafts && event.Generation <= p.removals {
		return // they may be of sentences that were forgotten while the teacher worked
	} else if event.Generation > 0 && !drafts && len(event.Demonstrations) == 0 {
		p.removals++
	}
	all := slices.DeleteFunc(slices.Clone(p.Demonstrations), func(d schemas.Demonstration) bool {
		return drafts && d.Status == schemas.ReviewDraft || slices.Contains(event.Removed, d.SentenceID)
	})
	index := map[string]int{}
	for i, d := range all {
		index[d.SentenceID] = i
	}
	for _, d := range event.Demonstrations {
		if drafts {
			d.Status = schemas.ReviewDraft
		} else if d.Status != schemas.ReviewRejected {
			d.Status = schemas.ReviewApproved
		}
		if i, known := index[d.SentenceID]; !known {
			index[d.SentenceID], all = len(all), append(all, d)
		} else if !drafts {
			all[i] = d
		}
	}
	switch {
	case drafts:
		p.Pool, p.drafted = event, true
	case len(event.Removed) > 0: // what is left may not cover the style, so it is drafted again
		p.Sentences, p.drafted = 0, false
	}
	p.Demonstrations = all
	p.usable = slices.DeleteFunc(slices.Clone(all), func(d schemas.Demonstration) bool { return d.Status == schemas.ReviewRejected })
}

// Pool returns the demonstrations that a style's teacher may be shown, and whether the pool is ready for use. "Not ready" is always current.
func (p *Pools) Pool(ctx context.Context, style string) (demonstrations []schemas.Demonstration, ready bool, err error) {
	look := func() {
		if pool := p.byStyle[style]; pool != nil {
			demonstrations, ready = pool.usable, pool.drafted || len(pool.usable) >= enoughImported
		}
	}
	if p.peek(look); !ready {
		err = p.read(ctx, look)
	}
	return demonstrations, ready, err
}

// Whole returns all of a style's demonstrations, the rejected too, with the figures of their latest drafting.
func (p *Pools) Whole(ctx context.Context, style string) (whole schemas.Pool, err error) {
	err = p.read(ctx, func() {
		if pool := p.byStyle[style]; pool != nil {
			whole = pool.Pool
			whole.Generation = pool.removals
		}
		whole.Generation++
	})
	return whole, err
}
