package state

import (
	"context"
	"sync"

	"github.com/idiolect/idiolect/streams"
)

// table guards the fold, in memory, of one or more topics.
type table struct {
	mu    sync.RWMutex
	views []func() *streams.View
}

// fold has a table follow a topic, from its first use on.
func fold[E any](s *State, t *table, topic streams.Topic[E], apply func(E, streams.Record)) {
	t.views = append(t.views, sync.OnceValue(func() *streams.View {
		return s.keep(topic.Follow(s.Kafka, func(event E, record streams.Record) {
			t.mu.Lock()
			defer t.mu.Unlock()
			apply(event, record)
		}))
	}))
}

// Sync returns once the table holds everything that was written before the call.
func (t *table) Sync(ctx context.Context) error {
	for _, view := range t.views {
		if err := view().Sync(ctx); err != nil {
			return err
		}
	}
	return nil
}

// read calls look on a current table.
func (t *table) read(ctx context.Context, look func()) error {
	if err := t.Sync(ctx); err != nil {
		return err
	}
	t.peek(look)
	return nil
}

// peek calls look without asking the broker, so the table may be a moment behind.
func (t *table) peek(look func()) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	look()
}

// at returns a map's entry, making it if it is missing.
func at[K comparable, V any](entries map[K]*V, key K) *V {
	if entries[key] == nil {
		entries[key] = new(V)
	}
	return entries[key]
}
