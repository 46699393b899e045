package train

import (
	"context"
	"slices"

	"github.com/idiolect/idiolect/internal/model/pytorch"
	"github.com/idiolect/idiolect/internal/state/groups"
	"github.com/idiolect/idiolect/internal/state/origins"
	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/internal/train/coach"
	"github.com/idiolect/idiolect/schemas"
)

const (
	// fewestPared is the pairs that must show a habit, or else paring leaves too little to learn from.
	fewestPared = 250
	// paredStress is the weight of a pared pair's new tokens. On whole pairs, it would teach a model to invent.
	paredStress = 3
)

// parers is by style, and nil for a model that learns from whole pairs.
type parers map[string]coach.Parer

// parers pares for a model whose styles all practise, and have enough pairs from the teacher to do so on those alone.
func (r Runner) parers(ctx context.Context, planned schemas.Checkpoint) (parers, error) {
	all := parers{}
	for _, name := range groups.Of(planned) {
		style, pairs, err := r.practisable(ctx, name)
		pairs = slices.DeleteFunc(pairs, func(p schemas.Pair) bool { return !origins.Of(p.Origin).Taught })
		if err != nil || r.Rounds(style, len(pairs)) == 0 {
			return nil, err
		}
		if all[name] = coach.NewParer(pairs); !leavesEnough(all[name], pairs) {
			return nil, nil
		}
	}
	return all, nil
}

func leavesEnough(parer coach.Parer, pairs []schemas.Pair) bool {
	left := 0
	for i := 0; i < len(pairs) && left < fewestPared; i++ {
		if !prose.Same(parer.Pare(pairs[i].Neutral, pairs[i].Stylized)) {
			left++
		}
	}
	return left == fewestPared
}

// takes reports whether a pair is the teacher's, and of a style that is pared.
func (ps parers) takes(pair schemas.Pair) bool {
	_, pares := ps[pair.Style]
	return pares && origins.Of(pair.Origin).Taught
}

// pare returns the pared example of a pair that it takes, and whether anything is left to learn from it.
func (ps parers) pare(pair schemas.Pair, e pytorch.Pair) (pytorch.Pair, bool) {
	e.Neutral, e.Stylized = ps[pair.Style].Pare(e.Neutral, e.Stylized)
	e.Fit = pytorch.Close
	return e, !prose.Same(e.Neutral, e.Stylized)
}
