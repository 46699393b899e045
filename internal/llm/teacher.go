package llm

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/schemas"
)

// leastKeeping is added to the grace, so that a reply that arrives at its end can still be stored.
const leastKeeping = 10 * time.Second

// Teacher rewrites sentences, and pays for each revision of one only once.
type Teacher struct {
	Endpoint interface {
		Ask(ctx context.Context, sentence schemas.Sentence, shown []schemas.Demonstration) (schemas.Reply, error)
	}
	Replies interface {
		// Find sees every reply that any worker has kept.
		Find(ctx context.Context, sentenceID string, revision int) (schemas.Reply, bool, error)
		Keep(ctx context.Context, reply schemas.Reply) error
	}
	// Claim, if set, fails while another worker is asking about the same revision.
	Claim func(ctx context.Context, key string) (release func(), err error)
	// Allow, if set, fails when a style may not spend any more.
	Allow func(ctx context.Context, style string) error
	// Grace is how long a paid reply may take to store after its caller has given up.
	Grace time.Duration

	inFlight singleflight.Group
}

// Rewrite returns the kept reply if there is one, whatever demonstrations that was asked with.
func (t *Teacher) Rewrite(ctx context.Context, sentence schemas.Sentence, shown []schemas.Demonstration) (schemas.Candidate, error) {
	key := fmt.Sprint(sentence.ID, "/", sentence.Revision)
	result, err, _ := t.inFlight.Do(key, func() (any, error) { return t.reply(ctx, key, sentence, shown) })
	if errors.Is(err, context.Canceled) && ctx.Err() == nil {
		err = fault.Wait(0, "a request that another caller gave up")
	}
	if err != nil {
		return schemas.Candidate{}, err
	}
	reply := result.(schemas.Reply)
	candidate := schemas.Candidate{Sentence: sentence, Origin: schemas.OriginTeacher, Teacher: reply.Teacher, Demonstrations: reply.Demonstrations}
	candidate.Neutral, candidate.Flaw = answer(reply, sentence.Text)
	return candidate, nil
}

// reply looks for a kept reply only once it holds the claim, since another worker keeps its reply before it lets go.
func (t *Teacher) reply(ctx context.Context, key string, sentence schemas.Sentence, shown []schemas.Demonstration) (schemas.Reply, error) {
	if t.Claim != nil {
		release, err := t.Claim(ctx, key)
		if err != nil {
			return schemas.Reply{}, err
		}
		defer release()
	}
	reply, found, err := t.Replies.Find(ctx, sentence.ID, sentence.Revision)
	if err == nil && !found && t.Allow != nil {
		err = t.Allow(ctx, sentence.Style)
	}
	if err != nil || found {
		return reply, err
	}
	if reply, err = t.Endpoint.Ask(ctx, sentence, shown); err != nil {
		return reply, err
	}
	keeping, release := outlive(ctx, t.Grace+leastKeeping)
	defer release()
	return reply, t.Replies.Keep(keeping, reply)
}
