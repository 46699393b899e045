package state

import (
	"context"

	"github.com/idiolect/idiolect/internal/topics"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
)

// Outcome is what has become of a sentence. Within one revision, a greater outcome wins.
type Outcome int8

// The outcomes.
const (
	Pending Outcome = iota
	Dead
	Rejected
	Paired
)

// Tally counts a style's distinct sentences: the first is the sum of the rest.
type Tally struct {
	Sentences int `json:"sentences"`
	Pending   int `json:"pending"`
	Paired    int `json:"paired"`
	Rejected  int `json:"rejected"`
	Dead      int `json:"dead"`
}

// Ledger gives every sentence one current outcome, whatever order the events arrive in.
type Ledger struct {
	table
	entries     map[string]entry // by sentence id
	tallies     map[string]*Tally
	undecodable map[string]bool // by the dead letter's key
}

type entry struct {
	revision  int
	outcome   Outcome
	collected bool // an imported pair has an outcome but is no sentence
}

func newLedger(state *State) *Ledger {
	l := &Ledger{entries: map[string]entry{}, tallies: map[string]*Tally{}, undecodable: map[string]bool{}}
	fold(state, &l.table, topics.Sentences, func(s schemas.Sentence, _ streams.Record) {
		l.record(s.Style, schemas.SentenceID(s.Style, s.Text), entry{s.Revision, Pending, true})
	})
	fold(state, &l.table, topics.Pairs, func(p schemas.Pair, _ streams.Record) {
		l.record(p.Style, p.SentenceID, entry{revision: p.Revision, outcome: Paired})
	})
	fold(state, &l.table, topics.Rejected, func(r schemas.Rejection, _ streams.Record) {
		l.record(r.Style, r.ID, entry{revision: r.Revision, outcome: Rejected})
	})
	fold(state, &l.table, topics.Dead, func(d schemas.DeadLetter, _ streams.Record) {
		if d.SentenceID == "" {
			l.undecodable[topics.Dead.Key(d)] = true
		} else {
			l.record(d.Style, d.SentenceID, entry{revision: d.Revision, outcome: Dead})
		}
	})
	return l
}

func (l *Ledger) record(style, id string, event entry) {
	if schemas.CheckStyle(style) != nil {
		return
	}
	old := l.entries[id]
	now := old
	if event.revision > old.revision || event.revision == old.revision && event.outcome > old.outcome {
		now = event
	}
	now.collected = old.collected || event.collected
	l.entries[id] = now
	tally := at(l.tallies, style)
	tally.add(old, -1)
	tally.add(now, +1)
}

func (t *Tally) add(e entry, n int) {
	if e.collected {
		t.Sentences += n
		*[]*int{Pending: &t.Pending, Dead: &t.Dead, Rejected: &t.Rejected, Paired: &t.Paired}[e.outcome] += n
	}
}

// Tallies returns each style's counts, and apart from them the dead records that held no sentence.
func (l *Ledger) Tallies(ctx context.Context) (tallies map[string]Tally, undecodable int, err error) {
	tallies = map[string]Tally{}
	err = l.read(ctx, func() {
		for style, tally := range l.tallies {
			tallies[style] = *tally
		}
		undecodable = len(l.undecodable)
	})
	return tallies, undecodable, err
}

// Find returns a sentence's outcome and whether it was ever collected, as of the last Sync or later.
func (l *Ledger) Find(id string) (outcome Outcome, collected bool) {
	l.peek(func() { outcome, collected = l.entries[id].outcome, l.entries[id].collected })
	return outcome, collected
}
