package main

import (
	"github.com/idiolect/idiolect/internal/pipeline/status"
	"github.com/idiolect/idiolect/internal/state"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
)

// status returns the pirate's. Unless the stream moves meanwhile, its ledger must be what the topics hold.
func (u *user) status() status.Style {
	u.t.Helper()
	before := u.recount()
	s := events[status.Status](u, "status", "--json")[0].Styles["pirate"]
	if s.Tally != before && u.recount() == before {
		u.t.Errorf("status counts %+v, and the topics hold %+v", s.Tally, before)
	}
	return s
}

// recount follows the manual's rule, and shares no code with the ledger.
func (u *user) recount() (tally state.Tally) {
	client, err := streams.Open(u.t.Context(), u.kafka, topics.Sentences, topics.Dead, topics.Rejected, topics.Pairs)
	check(u.t, err)
	defer func() { check(u.t, client.Close()) }()

	type standing struct {
		revision  int
		collected bool
		count     *int
	}
	sentences := map[string]standing{}
	scan(u, client, topics.Sentences, func(s schemas.Sentence) {
		id := schemas.SentenceID(s.Style, s.Text)
		if was, seen := sentences[id]; s.Style == "pirate" && (!seen || s.Revision > was.revision || s.Revision == was.revision && s.Retracted) {
			sentences[id] = standing{s.Revision, !s.Retracted, &tally.Pending}
		}
	})
	// Of equal revisions, the outcome that is read last wins.
	settle := func(id string, revision int, count *int) {
		if was := sentences[id]; revision >= was.revision {
			sentences[id] = standing{revision, was.collected, count}
		}
	}
	scan(u, client, topics.Dead, func(d schemas.DeadLetter) { settle(d.SentenceID, d.Revision, &tally.Dead) })
	scan(u, client, topics.Rejected, func(r schemas.Rejection) { settle(r.ID, r.Revision, &tally.Rejected) })
	scan(u, client, topics.Pairs, func(p schemas.Pair) {
		switch p.Origin {
		case schemas.OriginTeacher, schemas.OriginSynthetic, schemas.OriginMatched, schemas.OriginImported:
			if p.Retracted == "" {
				settle(p.SentenceID, p.Revision, &tally.Paired)
			}
		}
	})
	for _, s := range sentences {
		if s.collected {
			tally.Sentences++
			*s.count++
		}
	}
	return tally
}

func scan[T any](u *user, client *streams.Client, topic streams.Topic[T], visit func(T)) {
	check(u.t, topic.Scan(u.t.Context(), client, func(event T, _ streams.Record) error { visit(event); return nil }))
}
