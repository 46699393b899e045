package streams

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/maphash"
	"maps"
	"slices"
)

const (
	// journalTopic exists for as long as a rewrite is under way.
	journalTopic = "rewrite"
	copySuffix   = ".rewritten"
	// blankKey is that of the tombstone that holds an erased record's offset.
	blankKey = "idiolect.erased"
)

func (r Record) blank() bool { return len(r.Value) == 0 && string(r.Key) == blankKey }

// Edit decides what becomes of a record. The event is nil for one that cannot be decoded.
// If changed is set, the replacement takes the record's place, and a nil one erases it. Editing a replacement must change nothing.
type Edit func(event any, record Record) (replacement any, changed bool)

// Rewrite takes records out of topics for good. Kafka cannot do that in place, so a topic is copied, deleted, created with the same
// settings and filled from the copy, and its consumer groups get their positions back. A permanent topic keeps its offsets.
//
// Its progress is kept in Kafka, so after an interruption the same calls finish it. Nothing else may use the topics meanwhile.
type Rewrite struct {
	// Plan is what Begin was given, or nil if it has not begun.
	Plan []byte

	c          *Client
	partitions map[string]int
	steps      int64
	sealed     map[string]*shape // the topics that their copies stand for
}

// step is a record of the journal.
type step struct {
	Plan  []byte `json:",omitempty"` // a part of it
	Begun bool   `json:",omitempty"`
	Topic string `json:",omitempty"`
	Shape *shape `json:",omitempty"` // nil once the topic is whole again
}

// Rewriting reports whether a rewrite was unfinished when the client was opened. Topics may then be missing their records.
func (c *Client) Rewriting() bool { return c.partitions[journalTopic] > 0 }

// Rewrite returns the one that is unfinished, or a new one.
func (c *Client) Rewrite(ctx context.Context) (*Rewrite, error) {
	r := &Rewrite{c: c, partitions: maps.Clone(c.partitions), sealed: map[string]*shape{}}
	if !c.Rewriting() {
		return r, nil
	}
	var plan []byte
	_, err := r.scan(ctx, journalTopic, func(record Record) error {
		var s step
		err := json.Unmarshal(record.Value, &s)
		if plan, r.sealed[s.Topic], r.steps = append(plan, s.Plan...), s.Shape, record.Offset+1; s.Begun {
			r.Plan = plan
		}
		return err
	})
	return r, err
}

// Begin stores a plan, from which whoever finishes the rewrite can make the same edits.
func (r *Rewrite) Begin(ctx context.Context, plan []byte) error {
	journal, err := r.journalShape(ctx)
	if err == nil {
		err = r.recreate(ctx, journalTopic, journal)
	}
	r.steps = 0
	for part := range slices.Chunk(plan, maxRecordBytes/2) {
		if err == nil {
			err = r.note(ctx, step{Plan: part})
		}
	}
	if err != nil {
		return err
	}
	r.Plan = plan
	return r.note(ctx, step{Begun: true})
}

func (r *Rewrite) note(ctx context.Context, s step) error {
	value, err := json.Marshal(s)
	if err == nil {
		err = r.produce(ctx, journalTopic, 0, r.steps, []Record{{Value: value}})
	}
	r.steps++
	return err
}

// Try counts a topic's records and those that an edit would change, and changes nothing. If there are any, no consumer group may be reading it.
func (r *Rewrite) Try(ctx context.Context, topic AnyTopic, edit Edit) (records, changes int, err error) {
	name := topic.describe().name
	_, err = r.scan(ctx, name, func(record Record) error {
		_, changed, err := r.edited(ctx, topic, edit, record)
		if changed {
			changes++
		}
		if !record.blank() {
			records++
		}
		return err
	})
	if err == nil && changes > 0 {
		_, err = r.idleGroups(ctx, name)
	}
	return records, changes, err
}

// edited returns a blank for a record that is erased.
func (r *Rewrite) edited(ctx context.Context, topic AnyTopic, edit Edit, record Record) (_ Record, changed bool, _ error) {
	if record.blank() {
		return record, false, nil
	}
	event, _ := topic.decodeAny(ctx, r.c, record)
	if ctx.Err() != nil {
		return record, false, ctx.Err()
	}
	replacement, changed := edit(event, record)
	if !changed {
		return record, false, nil
	} else if replacement == nil {
		return Record{Key: []byte(blankKey), Partition: record.Partition, Offset: record.Offset, Time: record.Time}, true, nil
	}
	fresh, fits, err := topic.encode(ctx, r.c, replacement, Record{Headers: record.Headers})
	if !fits {
		err = fmt.Errorf("a %T cannot replace a record of %s", replacement, record.Topic)
	}
	record.Key, record.Value, record.Schema, record.Headers = fresh.Key, fresh.Value, fresh.Schema, fresh.Headers
	return record, true, err
}

// Apply rewrites a topic, unless the edit changes nothing in it.
func (r *Rewrite) Apply(ctx context.Context, topic AnyTopic, edit Edit) (err error) {
	name := topic.describe().name
	s := r.sealed[name]
	if s != nil {
		r.partitions[name+copySuffix] = s.Partitions
		err = r.rescue(ctx, topic, edit)
	} else if _, changes, err := r.Try(ctx, topic, edit); changes == 0 || err != nil {
		return err
	} else if s, err = r.seal(ctx, topic, edit); err != nil {
		return err
	}
	if err == nil {
		err = r.restore(ctx, name, s)
	}
	if err == nil {
		err = r.note(ctx, step{Topic: name})
	}
	if err != nil {
		return err
	}
	r.sealed[name] = nil
	return r.remove(ctx, name+copySuffix)
}

// seal makes the edited copy. Once the journal says so, that is the truth, and the topic may go.
func (r *Rewrite) seal(ctx context.Context, topic AnyTopic, edit Edit) (*shape, error) {
	d := topic.describe()
	s, err := r.shapeOf(ctx, d.name)
	if err == nil {
		err = r.recreate(ctx, d.name+copySuffix, s.permanent())
	}
	if err != nil {
		return nil, err
	}
	committed := s.Groups
	s.Groups = map[string]map[int]int64{}
	for group, offsets := range committed {
		s.Groups[group] = map[int]int64{}
		for partition := range offsets {
			s.Groups[group][partition] = 0
		}
	}
	out := &appender{r: r, topic: d.name + copySuffix, next: make([]int64, s.Partitions)}
	ends, err := out.fill(ctx, d.name, func(ctx context.Context, record Record) error {
		record, _, err := r.edited(ctx, topic, edit, record)
		for err == nil && d.retention == 0 && out.next[record.Partition] < record.Offset { // a transaction has left a gap
			err = out.add(ctx, Record{Key: []byte(blankKey), Partition: record.Partition, Time: record.Time})
		}
		if err == nil && (d.retention == 0 || !record.blank()) {
			err = out.add(ctx, record)
		}
		for group, offsets := range committed {
			if record.Offset < offsets[record.Partition] {
				s.Groups[group][record.Partition] = out.next[record.Partition]
			}
		}
		return err
	})
	if err == nil {
		err = r.expect(ctx, d.name, ends)
	}
	if err != nil {
		return nil, err
	}
	return s, r.note(ctx, step{Topic: d.name, Shape: s})
}

// rescue adds to a sealed copy whatever another program has written to the topic since a rewrite was interrupted.
func (r *Rewrite) rescue(ctx context.Context, topic AnyTopic, edit Edit) error {
	name, seed, copied := topic.describe().name, maphash.MakeSeed(), map[[2]uint64]bool{}
	sum := func(record Record) [2]uint64 {
		return [2]uint64{maphash.Bytes(seed, record.Key), maphash.Bytes(seed, record.Value)}
	}
	ends, err := r.scan(ctx, name+copySuffix, func(record Record) error {
		copied[sum(record)] = true
		return nil
	})
	if err != nil {
		return err
	}
	out := &appender{r: r, topic: name + copySuffix, next: ends}
	_, err = out.fill(ctx, name, func(ctx context.Context, record Record) error {
		_, changed, err := r.edited(ctx, topic, edit, record)
		if record.Partition %= len(ends); err != nil || changed || copied[sum(record)] {
			return err
		}
		return out.add(ctx, record)
	})
	return err
}

func (r *Rewrite) restore(ctx context.Context, name string, s *shape) error {
	if err := r.recreate(ctx, name, s); err != nil {
		return err
	}
	out := &appender{r: r, topic: name, next: make([]int64, s.Partitions)}
	ends, err := out.fill(ctx, name+copySuffix, out.add)
	if err == nil {
		err = r.expect(ctx, name, ends)
	}
	for group, offsets := range s.Groups {
		if err == nil {
			err = r.commit(ctx, group, name, offsets)
		}
	}
	return err
}

// End removes the journal, and with it the plan. Every topic that was interrupted must have been applied again.
func (r *Rewrite) End(ctx context.Context) error {
	var copies []string
	for name := range r.c.partitions {
		if foreign(name) {
			continue
		} else if copies = append(copies, name+copySuffix); r.sealed[name] != nil {
			return errors.New("the rewrite of " + name + " is not finished")
		}
	}
	if err := r.remove(ctx, copies...); err != nil {
		return err
	}
	return r.remove(ctx, journalTopic)
}
