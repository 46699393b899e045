package state

import (
	"context"
	"encoding/json"

	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
)

// Pairs knows where each style's current pairs lie in their topic. Their text stays there.
type Pairs struct {
	feeds
	state *State
}

type modelPartition struct {
	model     string
	partition int
}

// span is what one transaction adds to a model's part of a partition.
type span struct {
	next int64
	sum  digest
}

// nowhere is the partition of a retraction, which only keeps lower revisions out.
const nowhere = -1

// addPair ignores a repeat or a stale revision.
func addPair(c *change, pair schemas.Pair, record streams.Record) {
	var sum digest
	key, partition := keyOf(pair.Style, pair.SentenceID, pair.Origin), record.Partition
	if pair.Retracted != "" {
		partition = nowhere
	}
	if !c.exec("INSERT OR IGNORE INTO pairs VALUES (?, ?, ?, ?)", key, pair.Revision, partition, record.Offset) {
		var revision, oldPartition int
		var offset int64
		if c.get("SELECT revision, part, at FROM pairs WHERE key = ?", []any{key}, &revision, &oldPartition, &offset); pair.Revision <= revision {
			return
		}
		c.exec("UPDATE pairs SET revision = ?, part = ?, at = ? WHERE key = ?", pair.Revision, partition, record.Offset, key)
		if oldPartition != nowhere {
			c.exec("DELETE FROM places WHERE model = ? AND part = ? AND at = ?", pair.Style, oldPartition, offset)
			c.count(pair.Style, "pairs", -1)
			sum.toggle(pair, revision)
		}
	}
	if partition != nowhere {
		if pair.Origin != schemas.OriginDistilled { // which brings no job nearer
			c.exec("INSERT INTO places VALUES (?, ?, ?)", pair.Style, partition, record.Offset)
		}
		c.count(pair.Style, "pairs", +1)
		sum.toggle(pair, pair.Revision)
	}
	added := at(c.spans, modelPartition{pair.Style, record.Partition})
	added.next = record.Offset + 1
	added.sum.merge(sum[:])
}

func (c *change) writeSpans() {
	for key, added := range c.spans {
		var before []byte
		c.get("SELECT digest FROM spans WHERE model = ? AND part = ?", []any{key.model, key.partition}, &before)
		added.sum.merge(before)
		c.exec("REPLACE INTO spans VALUES (?, ?, ?, ?)", key.model, key.partition, added.next, added.sum[:])
	}
}

// Since counts a style's distinct pairs that lie beyond the spans.
func (p *Pairs) Since(ctx context.Context, style string, spans []schemas.Span) (count int, err error) {
	all, total, _, err := p.Snapshot(ctx, style)
	if err != nil || len(spans) == 0 {
		return total, err
	}
	for i := 0; err == nil && i < len(all); i++ {
		var n int
		err = p.state.index.each("SELECT count(*) FROM places WHERE model = ? AND part = ? AND at >= ?",
			[]any{style, all[i].Partition, endOf(spans, all[i].Partition)}, []any{&n}, func() { count += n })
	}
	return count, err
}

// Snapshot names all the pairs of some styles.
func (p *Pairs) Snapshot(ctx context.Context, styles ...string) (spans []schemas.Span, pairs int, _ string, err error) {
	var sum digest
	var span schemas.Span
	var part []byte
	var style string
	var count int
	counted := map[string]bool{}
	names, _ := json.Marshal(styles)
	if err = p.Sync(ctx); err != nil {
		return nil, 0, "", err
	}
	// One statement, so that its parts agree.
	err = p.state.index.each(`SELECT part, next, digest, model, CAST(value AS INTEGER) FROM spans JOIN counts ON style = model AND name = 'pairs'
		WHERE model IN (SELECT value FROM json_each(?)) ORDER BY part, next DESC`, []any{string(names)}, []any{&span.Partition, &span.End, &part, &style, &count}, func() {
		if sum.merge(part); len(spans) == 0 || last(spans).Partition != span.Partition {
			spans = append(spans, span)
		}
		if !counted[style] {
			pairs, counted[style] = pairs+count, true
		}
	})
	return spans, pairs, sum.String(), err
}

// Styles lists the styles that have pairs.
func (p *Pairs) Styles(ctx context.Context) (styles []string, err error) {
	var style string
	if err = p.Sync(ctx); err == nil {
		err = p.state.index.each("SELECT DISTINCT model FROM spans ORDER BY model", nil, []any{&style}, func() { styles = append(styles, style) })
	}
	return styles, err
}
