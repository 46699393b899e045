package state

import (
	"bytes"
	"context"
	"crypto/sha256"
	"log/slog"
	"math"
	"sync"
	"time"

	"github.com/idiolect/idiolect/streams"
)

// A transaction writes out every page that it has touched, and keys are hashes. So a backlog goes into few, large ones.
const (
	largeChunk    = 500 // records
	longestChange = 2 * time.Second
)

// feed folds one topic into the index, from its first use on.
type feed struct {
	state *State
	topic string
	// matches reports whether a position was reached in the topic as it is now.
	matches func(context.Context, position) (bool, error)
	follow  func(starts []int64) *streams.View

	mu   sync.Mutex
	view *streams.View
}

// position is how far a partition has been folded, and a hash of a record on the way.
type position struct {
	partition    int
	next, marked int64
	mark         []byte
}

func markOf(record streams.Record) []byte {
	sum := sha256.Sum256(record.Value)
	return sum[:]
}

func newFeed[E any](s *State, topic streams.Topic[E], apply func(*change, E, streams.Record)) *feed {
	f := &feed{state: s, topic: topic.Name}
	f.matches = func(ctx context.Context, p position) (bool, error) {
		ends, err := topic.Ends(ctx, s.Kafka)
		if fits := p.partition < len(ends) && p.next <= ends[p.partition]; !fits || p.mark == nil {
			return fits, err
		}
		chunk, err := topic.Read(ctx, s.Kafka, p.partition, p.marked, 1)
		return len(chunk.Entries) > 0 && bytes.Equal(markOf(chunk.Entries[0].Record), p.mark), err
	}
	f.follow = func(starts []int64) *streams.View {
		return topic.FollowFrom(s.Kafka, starts, func(chunk streams.Chunk[E]) (next int64, err error) {
			ctx, cancel := context.WithTimeout(context.Background(), longestChange)
			defer cancel()
			err = s.index.change(func(c *change) {
				p := position{partition: chunk.Partition}
				c.get("SELECT next, marked, mark FROM positions WHERE topic = ? AND part = ?", []any{topic.Name, p.partition}, &p.next, &p.marked, &p.mark)
				// Another process may be ahead of this one, or have emptied the index.
				if next = p.next; p.next < chunk.From || p.next >= chunk.Next {
					return
				}
				for chunk := range backlog(ctx, s.Kafka, topic, chunk) {
					for _, entry := range chunk.Entries {
						if entry.Offset >= p.next {
							apply(c, entry.Event, entry.Record)
						}
					}
					if next = chunk.Next; last(chunk.Entries).Offset >= p.next && len(chunk.Entries) > 0 {
						p.marked, p.mark = last(chunk.Entries).Offset, markOf(last(chunk.Entries).Record)
					}
				}
				c.exec("REPLACE INTO positions VALUES (?, ?, ?, ?, ?)", topic.Name, p.partition, next, p.marked, p.mark)
			})
			return next, err
		})
	}
	s.feeds = append(s.feeds, f)
	return f
}

// backlog gives a chunk and, if that is a large one, those that already lie after it, until ctx ends. The next are read while one is in use.
func backlog[E any](ctx context.Context, kafka *streams.Client, topic streams.Topic[E], chunk streams.Chunk[E]) <-chan streams.Chunk[E] {
	chunks := make(chan streams.Chunk[E], 4)
	if chunks <- chunk; len(chunk.Entries) < largeChunk {
		close(chunks)
		return chunks
	}
	go func() {
		defer close(chunks)
		for ends, err := topic.Ends(ctx, kafka); err == nil && chunk.Next < ends[chunk.Partition]; {
			if chunk, err = topic.Read(ctx, kafka, chunk.Partition, chunk.Next, math.MaxInt32); err == nil {
				chunks <- chunk
			}
		}
	}()
	return chunks
}

func (f *feed) positions() (all []position, err error) {
	var p position
	err = f.state.index.each("SELECT part, next, marked, mark FROM positions WHERE topic = ? ORDER BY part",
		[]any{f.topic}, []any{&p.partition, &p.next, &p.marked, &p.mark}, func() { all = append(all, p) })
	return all, err
}

// start has the feed follow its topic, without waiting for it to catch up.
func (f *feed) start(ctx context.Context) (*streams.View, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.view != nil {
		return f.view, nil
	}
	if err := f.state.index.open(ctx, f.state.verifyIndex); err != nil {
		return nil, err
	}
	positions, err := f.positions()
	if err != nil {
		return nil, err
	}
	starts := make([]int64, last(positions).partition+1)
	for _, p := range positions {
		starts[p.partition] = p.next
	}
	f.view = f.state.keep(f.follow(starts))
	return f.view, nil
}

// feeds are the topics behind one table.
type feeds []*feed

func (all feeds) start(ctx context.Context) (views []*streams.View, _ error) {
	for _, f := range all {
		view, err := f.start(ctx)
		if err != nil {
			return nil, err
		}
		views = append(views, view)
	}
	return views, nil
}

// Sync returns once the table holds everything that was written before the call.
func (all feeds) Sync(ctx context.Context) error {
	views, err := all.start(ctx)
	for i := 0; err == nil && i < len(views); i++ {
		err = views[i].Sync(ctx)
	}
	return err
}

// verifyIndex empties an index that was built from other topics of the same names, or from records that have been lost since.
func (s *State) verifyIndex(ctx context.Context) error {
	const damagedAt = "damaged at" // a count under no style
	counts, err := s.index.counts()
	if err != nil {
		return err
	}
	if at := last(s.Kafka.Damage()).At.UnixMilli(); float64(at) > counts[""][damagedAt] {
		_, err = s.index.writer.ExecContext(ctx, "BEGIN IMMEDIATE;"+emptying+"INSERT INTO counts VALUES ('', ?, ?); COMMIT", damagedAt, at)
		return err
	}
	for _, f := range s.feeds {
		positions, err := f.positions()
		if err != nil {
			return err
		}
		for _, p := range positions {
			if same, err := f.matches(ctx, p); err != nil {
				return err
			} else if !same {
				slog.Warn("a topic is not the one that the index was built from; rebuilding the index", "topic", f.topic)
				_, err = s.index.writer.ExecContext(ctx, "BEGIN IMMEDIATE;"+emptying+"COMMIT")
				return err
			}
		}
	}
	return nil
}
