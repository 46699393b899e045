package state

import (
	"context"
	"crypto/subtle"
	"fmt"

	"github.com/idiolect/idiolect/internal/topics"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
)

// Pairs knows where each model's current pairs lie in their topic. Their text stays there.
type Pairs struct {
	feeds
	state *State
}

// digest identifies a set of pairs, whatever their order: the XOR of a hash of each one's identity and
// revision. It is stored in jobs and checkpoints, so a new recipe needs a new prefix.
type digest [16]byte

func (d *digest) toggle(hash []byte) { subtle.XORBytes(d[:], d[:], hash) }
func (d digest) String() string      { return fmt.Sprintf("d1-%x", d[:]) }

func hashOf(pair schemas.Pair, revision int) []byte {
	return keyOf(pair.SentenceID, pair.Origin, revision)
}

// addPair ignores a repeat or a stale revision.
func addPair(c *change, pair schemas.Pair, record streams.Record) {
	var sum digest
	key := keyOf(pair.Style, pair.SentenceID, pair.Origin)
	if c.exec("INSERT OR IGNORE INTO pairs VALUES (?, ?, ?, ?)", key, pair.Revision, record.Partition, record.Offset) {
		c.count(pair.Style, "pairs", 1)
	} else {
		var revision, partition int
		var offset int64
		if c.get("SELECT revision, part, at FROM pairs WHERE key = ?", []any{key}, &revision, &partition, &offset); pair.Revision <= revision {
			return
		}
		c.exec("UPDATE pairs SET revision = ?, part = ?, at = ? WHERE key = ?", pair.Revision, record.Partition, record.Offset, key)
		c.exec("DELETE FROM places WHERE model = ? AND part = ? AND at = ?", pair.Style, partition, offset)
		sum.toggle(hashOf(pair, revision))
	}
	sum.toggle(hashOf(pair, pair.Revision))
	var before []byte
	c.get("SELECT digest FROM spans WHERE model = ? AND part = ?", []any{pair.Style, record.Partition}, &before)
	sum.toggle(before)
	c.exec("REPLACE INTO spans VALUES (?, ?, ?, ?)", pair.Style, record.Partition, record.Offset+1, sum[:])
	c.exec("INSERT INTO places VALUES (?, ?, ?)", pair.Style, record.Partition, record.Offset)
}

// Since counts a model's distinct pairs that lie beyond the spans.
func (p *Pairs) Since(ctx context.Context, model string, spans []schemas.Span) (count int, err error) {
	all, total, _, err := p.Snapshot(ctx, model)
	if err != nil || len(spans) == 0 {
		return total, err
	}
	for i := 0; err == nil && i < len(all); i++ {
		var n int
		err = p.state.index.each("SELECT count(*) FROM places WHERE model = ? AND part = ? AND at >= ?",
			[]any{model, all[i].Partition, endOf(spans, all[i].Partition)}, []any{&n}, func() { count += n })
	}
	return count, err
}

// Snapshot names all of a model's pairs.
func (p *Pairs) Snapshot(ctx context.Context, model string) (spans []schemas.Span, pairs int, _ string, err error) {
	var sum digest
	var span schemas.Span
	var part []byte
	if err = p.Sync(ctx); err == nil { // one statement, so that its parts agree
		err = p.state.index.each(`SELECT part, next, digest, CAST(value AS INTEGER) FROM spans JOIN counts ON style = model AND name = 'pairs'
			WHERE model = ? ORDER BY part`, []any{model}, []any{&span.Partition, &span.End, &part, &pairs}, func() {
			spans = append(spans, span)
			sum.toggle(part)
		})
	}
	return spans, pairs, sum.String(), err
}

// Models lists the models that have pairs.
func (p *Pairs) Models(ctx context.Context) (models []string, err error) {
	var model string
	if err = p.Sync(ctx); err == nil {
		err = p.state.index.each("SELECT DISTINCT model FROM spans ORDER BY model", nil, []any{&model}, func() { models = append(models, model) })
	}
	return models, err
}

// Current returns a model's pairs, oldest first.
func (p *Pairs) Current(ctx context.Context, model string) ([]schemas.Pair, error) {
	spans, _, digest, err := p.Snapshot(ctx, model)
	if err != nil {
		return nil, err
	}
	pairs, _, err := p.Read(ctx, schemas.Job{Model: model, Data: spans, Digest: digest}, nil)
	return pairs, err
}

// Read returns exactly the job's pairs, apart by whether they lie within the seen spans. It needs no index.
func (p *Pairs) Read(ctx context.Context, job schemas.Job, seen []schemas.Span) (fresh, earlier []schemas.Pair, err error) {
	type placed struct {
		schemas.Pair
		seen, superseded bool
	}
	var all []*placed
	var sum digest
	current := map[[2]string]*placed{}
	ends, err := topics.Pairs.Ends(ctx, p.state.client)
	for _, span := range job.Data {
		if err != nil || span.Partition < 0 || span.Partition >= len(ends) {
			continue // the digest will not match
		}
		err = topics.Pairs.ScanPartition(ctx, p.state.client, span.Partition, min(span.End, ends[span.Partition]), func(pair schemas.Pair, record streams.Record) error {
			identity := [2]string{pair.SentenceID, pair.Origin}
			old := current[identity]
			if pair.Style != job.Model || old != nil && pair.Revision <= old.Revision {
				return nil
			}
			if old != nil {
				old.superseded = true
				sum.toggle(hashOf(pair, old.Revision))
			}
			sum.toggle(hashOf(pair, pair.Revision))
			current[identity] = &placed{Pair: pair, seen: record.Offset < endOf(seen, span.Partition)}
			all = append(all, current[identity])
			return nil
		})
	}
	if err != nil {
		return nil, nil, err
	}
	if sum.String() != job.Digest {
		return nil, nil, fmt.Errorf("the pairs topic no longer holds the %d pairs that the job names: restore it, or train again", job.Pairs)
	}
	for _, pair := range all {
		switch {
		case pair.superseded:
		case pair.seen:
			earlier = append(earlier, pair.Pair)
		default:
			fresh = append(fresh, pair.Pair)
		}
	}
	return fresh, earlier, nil
}

func endOf(spans []schemas.Span, partition int) int64 {
	for _, span := range spans {
		if span.Partition == partition {
			return span.End
		}
	}
	return 0
}
