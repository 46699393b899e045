package state

import (
	"context"

	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
)

// Syntheses holds each style's latest round of synthesis.
type Syntheses struct {
	table
	latest map[string]schemas.Synthesis
}

func newSyntheses(state *State) *Syntheses {
	r := &Syntheses{latest: map[string]schemas.Synthesis{}}
	fold(state, &r.table, topics.Synthesis, func(round schemas.Synthesis, _ streams.Record) {
		if round.Round > r.latest[round.Style].Round {
			r.latest[round.Style] = round
		}
	})
	return r
}

// Last returns a style's latest round, which is zero if there is none.
func (r *Syntheses) Last(ctx context.Context, style string) (round schemas.Synthesis, err error) {
	err = r.read(ctx, func() { round = r.latest[style] })
	return round, err
}
