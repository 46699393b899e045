// Package state folds topics into the tables that stages and commands consult. Kafka holds the
// truth: a table is built from its topic at first use, and follows it from then on. The small
// tables are in memory, and those that grow with the corpus in an index on disk.
package state

import (
	"context"
	"sync"

	"github.com/idiolect/idiolect/internal/state/origins"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
)

// State is every table of one connection.
type State struct {
	Kafka   *streams.Client
	Notices *Notices

	Styles      *Styles
	Pools       *Pools
	Replies     *Replies
	Pairs       *Pairs
	Jobs        *Jobs
	Ledger      *Ledger
	Syntheses   *Syntheses
	Corrections *Corrections

	index *index
	feeds feeds
	mu    sync.Mutex
	views []*streams.View
}

// New reads nothing yet. The index's file is made when needed. The defaults fill in what a style's event leaves open.
func New(client *streams.Client, indexPath string, defaults StyleDefaults) *State {
	s := &State{Kafka: client, Notices: &Notices{kafka: client}, index: &index{path: indexPath}}
	s.Styles, s.Pools, s.Jobs, s.Syntheses = newStyles(s, defaults), newPools(s), newJobs(s), newSyntheses(s)
	s.Replies, s.Ledger, s.Pairs, s.Corrections = newReplies(s), newLedger(s), new(Pairs), newCorrections(s)
	s.Ledger.kafka = client
	s.Pairs.state, s.Pairs.feeds = s, feeds{newFeed(s, topics.Pairs, func(c *change, pair schemas.Pair, record streams.Record) {
		addPair(c, pair, record)
		outcome := Paired
		if pair.Retracted != "" {
			outcome = Pending
		}
		setOutcome(c, pair.Style, origins.Entry(pair.SentenceID, pair.Origin), entry{revision: pair.Revision, outcome: outcome})
	})}
	s.Ledger.feeds = append(s.Ledger.feeds, s.Pairs.feeds...)
	return s
}

// Follow keeps the whole index current in the background, so that the next process finds it so.
func (s *State) Follow(ctx context.Context) error {
	_, err := s.feeds.start(ctx)
	return err
}

// keep has a view closed with the state.
func (s *State) keep(view *streams.View) *streams.View {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.views = append(s.views, view)
	return view
}

// Close stops following.
func (s *State) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, view := range s.views {
		view.Close()
	}
	return s.index.close()
}
