package state

import (
	"context"
	"slices"

	"github.com/idiolect/idiolect/internal/topics"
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

type pool struct {
	demonstrations []schemas.Demonstration // replaced, never changed, so readers may keep it
	index          map[string]int
	drafted        bool
}

func newPools(state *State) *Pools {
	p := &Pools{byStyle: map[string]*pool{}}
	fold(state, &p.table, topics.Demonstrations, func(event schemas.Pool, _ streams.Record) { at(p.byStyle, event.Style).add(event) })
	return p
}

func (p *pool) add(event schemas.Pool) {
	imported := event.Origin == schemas.OriginImported
	if p.index == nil {
		p.index = map[string]int{}
	}
	p.drafted = p.drafted || !imported
	p.demonstrations = slices.Clone(p.demonstrations)
	for _, d := range event.Demonstrations {
		if i, known := p.index[d.SentenceID]; !known {
			p.index[d.SentenceID] = len(p.demonstrations)
			p.demonstrations = append(p.demonstrations, d)
		} else if imported {
			p.demonstrations[i] = d
		}
	}
}

// Pool returns a style's demonstrations, and whether the pool is ready for use. "Not ready" is always current.
func (p *Pools) Pool(ctx context.Context, style string) (demonstrations []schemas.Demonstration, ready bool, err error) {
	look := func() {
		if pool := p.byStyle[style]; pool != nil {
			demonstrations, ready = pool.demonstrations, pool.drafted || len(pool.demonstrations) >= enoughImported
		}
	}
	if p.peek(look); !ready {
		err = p.read(ctx, look)
	}
	return demonstrations, ready, err
}
