package state

import (
	"context"

	"github.com/idiolect/idiolect/internal/topics"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
)

// Replies holds every paid reply.
type Replies struct {
	table
	client  *streams.Client
	first   map[revisionOf]schemas.Reply
	byStyle map[string]int
}

type revisionOf struct {
	sentenceID string
	revision   int
}

func newReplies(state *State) *Replies {
	r := &Replies{client: state.client, first: map[revisionOf]schemas.Reply{}, byStyle: map[string]int{}}
	fold(state, &r.table, topics.Replies, func(reply schemas.Reply, _ streams.Record) {
		key := revisionOf{reply.SentenceID, reply.Revision}
		if _, known := r.first[key]; !known {
			r.first[key] = reply
			r.byStyle[reply.Style]++
		}
	})
	return r
}

// Find returns the reply that any worker has kept for a revision of a sentence.
func (r *Replies) Find(ctx context.Context, sentenceID string, revision int) (reply schemas.Reply, found bool, err error) {
	err = r.read(ctx, func() { reply, found = r.first[revisionOf{sentenceID, revision}] })
	return reply, found, err
}

// Keep stores a reply for good.
func (r *Replies) Keep(ctx context.Context, reply schemas.Reply) error {
	return topics.Replies.Publish(ctx, r.client, reply)
}

// Count returns how many replies a style has.
func (r *Replies) Count(ctx context.Context, style string) (count int, err error) {
	err = r.read(ctx, func() { count = r.byStyle[style] })
	return count, err
}
