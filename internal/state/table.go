// Package state folds topics into the tables that stages and commands consult. Kafka holds the
// truth: a table is built from its topic at first use, and follows it from then on.
package state

import (
	"context"
	"sync"

	"github.com/idiolect/idiolect/streams"
)

// State is every table of one connection.
type State struct {
	Styles  *Styles
	Pools   *Pools
	Replies *Replies
	Pairs   *Pairs
	Jobs    *Jobs
	Ledger  *Ledger

	client *streams.Client
	mu     sync.Mutex
	views  []*streams.View
}

// New reads nothing yet. The defaults fill in what a style's event leaves open.
func New(client *streams.Client, defaults StyleDefaults) *State {
	s := &State{client: client}
	s.Styles, s.Pools, s.Replies = newStyles(s, defaults), newPools(s), newReplies(s)
	s.Pairs, s.Jobs, s.Ledger = newPairs(s), newJobs(s), newLedger(s)
	return s
}

// Close stops following.
func (s *State) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, view := range s.views {
		view.Close()
	}
	return nil
}

// table guards the fold of one or more topics.
type table struct {
	mu    sync.RWMutex
	views []func() *streams.View
}

// fold has a table follow a topic, from its first use on.
func fold[E any](s *State, t *table, topic streams.Topic[E], apply func(E, streams.Record)) {
	t.views = append(t.views, sync.OnceValue(func() *streams.View {
		view := topic.Follow(s.client, func(event E, record streams.Record) {
			t.mu.Lock()
			defer t.mu.Unlock()
			apply(event, record)
		})
		s.mu.Lock()
		defer s.mu.Unlock()
		s.views = append(s.views, view)
		return view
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
func at[V any](entries map[string]*V, key string) *V {
	if entries[key] == nil {
		entries[key] = new(V)
	}
	return entries[key]
}
