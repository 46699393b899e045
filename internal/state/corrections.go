package state

import (
	"context"
	"strings"
	"sync/atomic"

	"github.com/idiolect/idiolect/internal/state/dataset"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
)

// Corrections holds the latest correction of each input, as the pair that it makes.
type Corrections struct {
	table
	latest  map[string]schemas.Pair // by sentence id
	started atomic.Bool
}

func newCorrections(state *State) *Corrections {
	c := &Corrections{latest: map[string]schemas.Pair{}}
	fold(state, &c.table, topics.Corrections, func(correction schemas.Correction, record streams.Record) {
		if dataset.CheckCorrection(correction) != nil { // the stage that makes pairs of them reports it
			return
		}
		// Each revision leaves room above it for a retraction by forget.
		pair := schemas.Pair{SentenceID: dataset.InputID(correction.Style, correction.Input), Style: correction.Style, Origin: schemas.OriginEdited, Revision: 2 * int(record.Offset)}
		if output := strings.TrimSpace(correction.Output); output == "" {
			pair.Retracted = schemas.RetractedRedone
		} else {
			pair.Neutral, pair.Stylized, pair.Source = strings.TrimSpace(correction.Input), output, CorrectionsSource
		}
		c.latest[pair.SentenceID] = pair
	})
	return c
}

// CorrectionsSource is the source of the pairs that corrections make.
const CorrectionsSource = "corrections"

// Start returns once the table has caught up with its topic for the first time.
func (c *Corrections) Start(ctx context.Context) (err error) {
	if !c.started.Load() {
		if err = c.Sync(ctx); err == nil {
			c.started.Store(true)
		}
	}
	return err
}

// Of returns the pair of an input's latest correction, which has no text if there is none or it was withdrawn. It does not ask the broker.
func (c *Corrections) Of(style, input string) (pair schemas.Pair) {
	c.peek(func() { pair = c.latest[dataset.InputID(style, input)] })
	return pair
}

// Standing returns a style's corrections that have not been withdrawn.
func (c *Corrections) Standing(ctx context.Context, style string) (standing []schemas.Correction, err error) {
	err = c.read(ctx, func() {
		for _, pair := range c.latest {
			if pair.Style == style && pair.Retracted == "" {
				standing = append(standing, schemas.Correction{Style: style, Input: pair.Neutral, Output: pair.Stylized})
			}
		}
	})
	return standing, err
}
