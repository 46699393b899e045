package state

import (
	"slices"
	"strings"
	"time"

	"github.com/idiolect/idiolect/schemas"
)

// Forgetting is the record of one `forget`. It lies in the topic of checkpoints and its retractions in that of pairs, so either can be made again from the other.
type Forgetting struct {
	Style       string
	Source      string         // the SHA-256 of its name, in hex; empty for the whole style
	Data        []schemas.Span // the pairs that the style had then
	Checkpoints []string       // that may have learnt from it
}

// Event is how it is published.
func (f Forgetting) Event() schemas.Checkpoint {
	return schemas.Checkpoint{
		Model: f.Style, Action: schemas.ActionForget, Replaces: AboutFiles, Data: f.Data, At: time.Now().UnixMilli(),
		Settings: map[string]string{"source": f.Source, "checkpoints": strings.Join(f.Checkpoints, " ")},
	}
}

func forgettingOf(event schemas.Checkpoint) Forgetting {
	return Forgetting{event.Model, event.Settings["source"], event.Data, strings.Fields(event.Settings["checkpoints"])}
}

// Forgettings lists them, oldest first. It does not ask the broker.
func (j *Jobs) Forgettings() (all []Forgetting) {
	j.peek(func() { all = slices.Clone(j.forgettings) })
	return all
}

// Withdrawn reports whether a model has served a generator, and serves none now. It does not ask the broker.
func (j *Jobs) Withdrawn(model string) (withdrawn bool) {
	j.peek(func() {
		_, withdrawn = j.withdrawn[[2]string{model, schemas.KindGenerator}]
		withdrawn = withdrawn && len(j.promoted(model, schemas.KindGenerator)) == 0
	})
	return withdrawn
}

// BeforeWithdrawals returns the checkpoints that a model had promoted when it was withdrawn, oldest first. Not all need be tainted.
func (j *Jobs) BeforeWithdrawals(model, kind string) (earlier []schemas.Checkpoint) {
	j.peek(func() { earlier = slices.Clone(j.withdrawn[[2]string{model, kind}]) })
	return earlier
}
