package streams

import (
	"context"
	"fmt"
	"hash/maphash"
	"slices"
)

// sourceHeader holds the partition and offset of the record that an output answers, as "2:17".
const sourceHeader = "idiolect.source"

// turnOf is nil for a record whose answer will have no key.
func (w *workers[In, Out]) turnOf(t *task[In]) *turn {
	var key string
	if w.In.Key != nil && !t.tombstone {
		key = w.In.Key(t.event)
	}
	if key == "" {
		key = string(t.record.Key)
	}
	if key == "" {
		return nil
	}
	return &turn{key: maphash.String(keySeed, key), offset: t.record.Offset}
}

// answer is the work of a stage that Answers. A tombstone's answer is itself.
func (w *workers[In, Out]) answer(ctx context.Context, batch []*task[In], events []In, spans spans) (_ [][]Record, err error) {
	var outputs []Out
	if len(events) > 0 {
		if outputs, err = w.Handle(ctx, events); err != nil {
			return nil, err
		} else if len(outputs) != len(events) {
			return nil, fmt.Errorf("the stage has %d answers to %d records", len(outputs), len(events))
		}
	}
	routed := make([][]Record, len(w.Out))
	for place, t := range batch {
		topic, record, marks := 0, Record{Topic: w.Out[0].describe().name, Key: t.record.Key, Value: t.record.Value, Headers: t.record.Headers}, []Header(nil)
		if !t.tombstone {
			if topic, record, err = w.encode(ctx, outputs[0], t.record); err != nil {
				return nil, err
			} else if w.Mark != nil {
				marks, t.refused = w.Mark(t.event, outputs[0])
			}
			outputs = outputs[1:]
		}
		marks = append(marks, Header{sourceHeader, fmt.Appendf(nil, "%d:%d", t.record.Partition, t.record.Offset)})
		record.Headers = append(slices.DeleteFunc(slices.Clone(record.Headers), func(old Header) bool {
			return slices.ContainsFunc(marks, func(mark Header) bool { return mark.Key == old.Key })
		}), marks...)
		if t.record.Time.UnixMilli() > 0 { // or it has none
			record.Time = t.record.Time
		}
		record.answers, record.trace = t.from, spans.parentOf(record, place, len(batch))
		routed[topic] = append(routed[topic], record)
	}
	return routed, nil
}
