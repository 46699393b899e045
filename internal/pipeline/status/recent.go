package status

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/idiolect/idiolect/internal/pipeline"
	"github.com/idiolect/idiolect/internal/state"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
)

const (
	mostRecent = 50

	// A partition is searched from its end, a window of offsets at a time.
	recentWindow = 1000
	recentDepth  = 20_000
	windowBytes  = 1 << 20
)

// Recent is a style's latest outcomes, newest first.
type Recent struct {
	Pairs      []Timed[schemas.Pair]      `json:"pairs"`
	Rejections []Timed[schemas.Rejection] `json:"rejections"`
	Dead       []Timed[pipeline.Letter]   `json:"dead"` // with those that belong to no style
}

// Timed is an event, and when it was written, in milliseconds.
type Timed[T any] struct {
	Event T     `json:"event"`
	At    int64 `json:"at"`
}

// Recent leaves out what has been superseded, forgotten, replayed or discarded.
func (svc *Service) Recent(ctx context.Context, style string) (r Recent, err error) {
	if err := svc.Ledger.Sync(ctx); err != nil {
		return r, err
	}
	seen := map[string]bool{}
	first := func(key string) bool {
		defer func() { seen[key] = true }()
		return !seen[key]
	}
	r.Pairs, err = recent(ctx, svc.Kafka, topics.Pairs, func(p schemas.Pair) bool {
		return p.Style == style && first(p.Origin+"/"+p.SentenceID) && p.Retracted == ""
	})
	if err != nil {
		return r, err
	}
	clear(seen)
	r.Rejections, err = recent(ctx, svc.Kafka, topics.Rejected, func(v schemas.Rejection) bool {
		if v.Style != style || !first(v.ID) {
			return false
		}
		s, err := svc.Ledger.Find(ctx, style, v.ID)
		return err == nil && s.Collected && s.Outcome == state.Rejected
	})
	if err != nil {
		return r, err
	}
	clear(seen)
	dead, err := recent(ctx, svc.Kafka, topics.Dead, func(l schemas.DeadLetter) bool {
		return (l.Style == style || l.Style == "") && first(topics.Dead.Key(l)) && !l.Replayed && !l.Discarded
	})
	for _, timed := range dead {
		letter := pipeline.Readable(timed.Event)
		if text, isText := letter.Record.(string); isText {
			letter.Record = fmt.Sprintf("%.2000s", text)
		}
		letter.Value, letter.Schema = nil, ""
		r.Dead = append(r.Dead, Timed[pipeline.Letter]{letter, timed.At})
	}
	return r, err
}

// recent offers each partition's events to wanted, newest first.
func recent[T any](ctx context.Context, kafka *streams.Client, topic streams.Topic[T], wanted func(T) bool) (events []Timed[T], _ error) {
	ends, err := topic.Ends(ctx, kafka)
	if err != nil {
		return nil, err
	}
	for partition, end := range ends {
		var found []Timed[T]
		for to := end; to > max(0, end-recentDepth) && len(found) < mostRecent; to -= recentWindow {
			var window []Timed[T]
			for offset := max(0, to-recentWindow); offset < to; {
				chunk, err := topic.Read(ctx, kafka, partition, offset, windowBytes)
				if err != nil {
					return nil, err
				}
				for _, entry := range chunk.Entries {
					if entry.Offset < to {
						window = append(window, Timed[T]{entry.Event, entry.Time.UnixMilli()})
					}
				}
				offset = chunk.Next
			}
			for _, event := range slices.Backward(window) {
				if len(found) < mostRecent && wanted(event.Event) {
					found = append(found, event)
				}
			}
		}
		events = append(events, found...)
	}
	slices.SortStableFunc(events, func(a, b Timed[T]) int { return cmp.Compare(b.At, a.At) })
	return events[:min(len(events), mostRecent)], nil
}
