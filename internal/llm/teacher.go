package llm

import (
	"context"
	"fmt"
	"strings"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/idiolect/idiolect/schemas"
)

// keepTimeout is how long a paid reply may take to store after its caller has given up.
const keepTimeout = 10 * time.Second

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

	inFlight singleflight.Group
}

// Rewrite returns the kept reply if there is one, whatever demonstrations that was asked with.
func (t *Teacher) Rewrite(ctx context.Context, sentence schemas.Sentence, shown []schemas.Demonstration) (schemas.Candidate, error) {
	answer, err, _ := t.inFlight.Do(fmt.Sprint(sentence.ID, "/", sentence.Revision), func() (any, error) {
		reply, found, err := t.Replies.Find(ctx, sentence.ID, sentence.Revision)
		if err != nil || found {
			return reply, err
		}
		if reply, err = t.Endpoint.Ask(ctx, sentence, shown); err != nil {
			return reply, err
		}
		keeping, cancel := context.WithCancel(context.WithoutCancel(ctx))
		defer cancel()
		defer context.AfterFunc(ctx, func() { time.AfterFunc(keepTimeout, cancel) })()
		return reply, t.Replies.Keep(keeping, reply)
	})
	if err != nil {
		return schemas.Candidate{}, err
	}
	reply := answer.(schemas.Reply)
	return schemas.Candidate{
		Sentence: sentence, Neutral: strings.Join(strings.Fields(reply.Text), " "),
		CutOff: reply.FinishReason == "length" || reply.FinishReason == "content_filter",
		Origin: schemas.OriginTeacher, Teacher: reply.Teacher, Demonstrations: reply.Demonstrations,
	}, nil
}
