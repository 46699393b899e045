package model

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/idiolect/idiolect/internal/state/groups"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
)

// importedFrom starts the reason of an imported checkpoint, before the id that it had.
const importedFrom = "imported from "

// Taint is the one rule for whether a model may have learnt from forgotten text.
type Taint struct {
	known  map[string]schemas.Checkpoint // by id
	named  map[string]bool               // the ids that a forgetting or an erasure has named
	stands []stand                       // of the forgotten pairs
	forgot map[string]bool               // the styles that have any
}

// stand is where a revision of a pair stood: from its own record in the topic to that of the next.
type stand struct {
	style       string
	partition   int
	from, until int64
}

// Tainted reports whether a checkpoint may have learnt from text that was forgotten since.
func (c *Catalog) Tainted(ctx context.Context, k schemas.Checkpoint) (bool, error) {
	if k.ID == "" {
		return false, nil
	}
	t, err := c.Taint(ctx, "", nil)
	return t.Has(k), err
}

// untainted is the error that keeps a tainted checkpoint from any use.
func (c *Catalog) untainted(ctx context.Context, k schemas.Checkpoint) error {
	tainted, err := c.Tainted(ctx, k)
	if tainted && err == nil {
		return refusal("checkpoint %s may have learnt from text that was forgotten, so it is not used again: `idiolect train` makes another", k.ID)
	}
	return err
}

// Taint goes by what one style has forgotten, or any if that is empty. Going, if set, adds the records of pairs that are about to be.
func (c *Catalog) Taint(ctx context.Context, style string, going func(schemas.Pair) bool) (Taint, error) {
	t := Taint{known: map[string]schemas.Checkpoint{}, named: map[string]bool{}, forgot: map[string]bool{}}
	concerns := func(name string) bool { return style == "" || name == style }
	all, err := c.Jobs.Checkpoints(ctx)
	if err != nil {
		return t, err
	}
	for _, k := range all {
		t.known[k.ID] = k
	}
	delete(t.known, "")
	name := func(style string, hadPairs bool, ids []string) {
		for _, id := range ids {
			t.named[id] = t.named[id] || concerns(style)
		}
		t.forgot[style] = t.forgot[style] || hadPairs && concerns(style)
	}
	for _, f := range c.Jobs.Forgettings() {
		name(f.Style, false, f.Checkpoints)
	}
	err = errors.Join(topics.Erasures.Scan(ctx, c.Kafka, func(e schemas.Erasure, _ streams.Record) error {
		name(e.Style, true, e.Checkpoints)
		return nil
	}), t.findStands(ctx, c.Kafka, concerns, going))
	return t, err
}

// findStands takes every revision of a pair to be forgotten that lies below a retraction for that reason.
func (t *Taint) findStands(ctx context.Context, kafka *streams.Client, concerns func(style string) bool, going func(schemas.Pair) bool) error {
	below := map[[2]string]int{}
	err := topics.Pairs.Scan(ctx, kafka, func(pair schemas.Pair, _ streams.Record) error {
		forgotten := pair.Retracted == schemas.RetractedForgotten
		if key := [2]string{pair.SentenceID, pair.Origin}; concerns(pair.Style) && (forgotten || going != nil && going(pair)) {
			if t.forgot[pair.Style] = true; forgotten {
				below[key] = max(below[key], pair.Revision)
			} else {
				below[key] = max(below[key], pair.Revision+1)
			}
		}
		return nil
	})
	if err != nil || len(below) == 0 {
		return err
	}
	type latest struct{ revision, stand int } // the latter is negative if it has none
	seen := map[[2]string]latest{}
	return topics.Pairs.Scan(ctx, kafka, func(pair schemas.Pair, record streams.Record) error {
		key := [2]string{pair.SentenceID, pair.Origin}
		before, again := seen[key]
		if below[key] == 0 || again && pair.Revision <= before.revision {
			return nil
		} else if again && before.stand >= 0 {
			t.stands[before.stand].until = record.Offset
		}
		if seen[key] = (latest{pair.Revision, -1}); pair.Retracted == "" && pair.Revision < below[key] {
			seen[key] = latest{pair.Revision, len(t.stands)}
			t.stands = append(t.stands, stand{pair.Style, record.Partition, record.Offset, math.MaxInt64})
		}
		return nil
	})
}

// Has reports whether a checkpoint, or any that it continues or is a copy of, has learnt a forgotten pair. One of
// unknown lineage is taken to have learnt all that its style has ever had.
func (t Taint) Has(k schemas.Checkpoint) bool {
	seen := map[string]bool{}
	for line := []schemas.Checkpoint{k}; len(line) > 0; line = line[1:] {
		k := line[0]
		original, imported := strings.CutPrefix(k.Reason, importedFrom)
		if _, known := t.known[original]; t.named[k.ID] || imported && !known && t.forgot[k.Model] || t.learnt(k) {
			return true
		}
		for _, id := range []string{original, k.Settings["started_from"]} {
			if ancestor, known := t.known[id]; known && !seen[id] {
				seen[id], line = true, append(line, ancestor)
			}
		}
	}
	return false
}

// HasID is Has for a checkpoint of this home.
func (t Taint) HasID(id string) bool { return t.named[id] || t.Has(t.known[id]) }

// HasJob is Has for whatever a job has trained so far.
func (t Taint) HasJob(job schemas.Job) bool {
	return t.Has(schemas.Checkpoint{Model: job.Model, Styles: job.Styles, Data: job.Data, Settings: map[string]string{"started_from": job.Parent}})
}

// AddStyle taints all the checkpoints that have a style.
func (t Taint) AddStyle(style string) {
	for id, k := range t.known {
		t.named[id] = t.named[id] || groups.Has(k, style)
	}
}

func (t Taint) learnt(k schemas.Checkpoint) bool {
	return slices.ContainsFunc(k.Data, func(span schemas.Span) bool {
		return slices.ContainsFunc(t.stands, func(s stand) bool {
			return s.partition == span.Partition && s.from < span.End && span.End <= s.until && groups.Has(k, s.style)
		})
	})
}
