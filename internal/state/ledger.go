package state

import (
	"context"
	"strings"

	"github.com/idiolect/idiolect/internal/state/topics"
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

// The names of the ledger's counts in the index.
var outcomeNames = []string{Pending: "pending", Dead: "dead", Rejected: "rejected", Paired: "paired"}

const (
	reasonPrefix = "rejected for "
	strays       = "strays" // under no style
)

// Ledger gives every sentence one current outcome, whatever order the events arrive in.
type Ledger struct {
	feeds
	index *index
	kafka *streams.Client
}

type entry struct {
	revision int
	outcome  Outcome
	stated   statement // none for an imported pair, which has an outcome but is no sentence
}

// newLedger leaves out the pairs topic, whose feed it shares.
func newLedger(state *State) *Ledger {
	return &Ledger{index: state.index, feeds: feeds{
		newFeed(state, topics.Sentences, func(c *change, s schemas.Sentence, _ streams.Record) {
			setOutcome(c, s.Style, schemas.SentenceID(s.Style, s.Text), entry{s.Revision, Pending, statementOf(s)})
		}),
		newFeed(state, topics.Rejected, func(c *change, r schemas.Rejection, _ streams.Record) {
			if setOutcome(c, r.Style, r.ID, entry{revision: r.Revision, outcome: Rejected}) {
				c.count(r.Style, reasonPrefix+r.Reason, 1)
			}
		}),
		newFeed(state, topics.Dead, func(c *change, d schemas.DeadLetter, _ streams.Record) {
			switch key := keyOf(topics.Dead.Key(d)); {
			case d.SentenceID != "":
				setOutcome(c, d.Style, d.SentenceID, entry{revision: d.Revision, outcome: Dead})
			case (d.Replayed || d.Discarded) && c.exec("UPDATE strays SET replayed = 1 WHERE key = ? AND NOT replayed", key):
				c.count("", strays, -1) // if it fails again, it has a new letter
			case !d.Replayed && !d.Discarded && c.exec("INSERT OR IGNORE INTO strays VALUES (?, 0)", key):
				c.count("", strays, 1)
			}
		}),
	}}
}

// setOutcome reports whether the event is now the sentence's outcome, and was not before.
func setOutcome(c *change, style, id string, event entry) (wins bool) {
	if schemas.CheckStyle(style) != nil {
		return false
	}
	var old entry
	key, now := keyOf(style, id), event
	// Most sentences have one record and one pair, of the same revision. A guess at the row that is there spares reading it.
	guess, met := entry{event.revision, Paired, 0}, entry{event.revision, Paired, event.stated}
	if event.outcome != Pending {
		guess = entry{event.revision, Pending, statementOf(schemas.Sentence{Revision: event.revision})}
		met = entry{event.revision, event.outcome, max(guess.stated, event.stated)}
	}
	wins = c.exec("INSERT OR IGNORE INTO outcomes VALUES (?, ?, ?, ?)", key, now.revision, now.outcome, now.stated)
	switch {
	case wins:
	case c.exec("UPDATE outcomes SET outcome = ?, stated = ? WHERE key = ? AND revision = ? AND outcome = ? AND stated = ?",
		met.outcome, met.stated, key, guess.revision, guess.outcome, guess.stated):
		old, now, wins = guess, met, event.outcome > guess.outcome
	default:
		c.get("SELECT revision, outcome, stated FROM outcomes WHERE key = ?", []any{key}, &old.revision, &old.outcome, &old.stated)
		if wins = event.revision > old.revision || event.revision == old.revision && event.outcome > old.outcome; !wins {
			now = old
		}
		if now.stated = max(old.stated, event.stated); now != old {
			c.exec("UPDATE outcomes SET revision = ?, outcome = ?, stated = ? WHERE key = ?", now.revision, now.outcome, now.stated, key)
		}
	}
	if old.stated.collected() {
		c.count(style, outcomeNames[old.outcome], -1)
	}
	if now.stated.collected() {
		c.count(style, outcomeNames[now.outcome], +1)
	}
	return wins
}

// Tallies returns each style's counts, and apart from them the dead records that held no sentence.
func (l *Ledger) Tallies(ctx context.Context) (tallies map[string]Tally, undecodable int, err error) {
	if err := l.Sync(ctx); err != nil {
		return nil, 0, err
	}
	counts, err := l.index.counts()
	tallies = map[string]Tally{}
	for style, named := range counts {
		if schemas.CheckStyle(style) == nil {
			tallies[style] = tally(named)
		}
	}
	return tallies, int(counts[""][strays]), err
}

// Filtered returns a style's counts, and how often the filter had rejected one of its sentences at that same moment.
func (l *Ledger) Filtered(ctx context.Context, style string) (Tally, int, error) {
	if err := l.Sync(ctx); err != nil {
		return Tally{}, 0, err
	}
	counts, err := l.index.counts()
	return tally(counts[style]), int(counts[style][reasonPrefix+"off_style"]), err
}

func tally(counts map[string]float64) Tally {
	of := func(o Outcome) int { return int(counts[outcomeNames[o]]) }
	return Tally{of(Pending) + of(Paired) + of(Rejected) + of(Dead), of(Pending), of(Paired), of(Rejected), of(Dead)}
}

// Reasons counts each style's rejections by reason, as of the last Sync or later.
func (l *Ledger) Reasons() (map[string]map[string]int, error) {
	counts, err := l.index.counts()
	reasons := map[string]map[string]int{}
	for style, named := range counts {
		reasons[style] = map[string]int{}
		for name, count := range named {
			if reason, ok := strings.CutPrefix(name, reasonPrefix); ok {
				reasons[style][reason] = int(count)
			}
		}
	}
	return reasons, err
}

// Standing is what is known of a sentence.
type Standing struct {
	Revision  int // the highest of any event about it
	Outcome   Outcome
	Collected bool // whether it is one of its style's sentences: ingested, and not forgotten since
}

// Change is what a new event does to a sentence or a pair.
type Change int

// The changes.
const (
	Add     Change = iota // brings it in, for the first time or after a retraction
	Replace               // retracts it, or takes the place of what it says
	Redo                  // sends a sentence through again, above a retraction of its pair that is published with it
)

// Next is the one rule for the revision of a new event. What is added without a past starts at 0.
func (s Standing) Next(change Change) int {
	if change == Add && s.Revision == 0 {
		return 0
	}
	return s.Revision + max(1, int(change))
}

// Find returns a sentence's standing as of the last Sync, or later.
func (l *Ledger) Find(ctx context.Context, style, id string) (Standing, error) {
	var e entry
	_, err := l.start(ctx)
	if err == nil {
		err = l.index.each("SELECT revision, outcome, stated FROM outcomes WHERE key = ?",
			[]any{keyOf(style, id)}, []any{&e.revision, &e.outcome, &e.stated}, func() {})
	}
	return Standing{e.revision, e.outcome, e.stated.collected()}, err
}

// Settled reports whether a revision of a sentence is known to need no more work. It does not ask the broker.
func (l *Ledger) Settled(ctx context.Context, s schemas.Sentence) (bool, error) {
	e, err := l.Find(ctx, s.Style, s.ID)
	return e.Revision > s.Revision || e.Revision == s.Revision && e.Outcome >= Rejected, err
}
