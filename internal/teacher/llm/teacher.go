package llm

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/text/spans"
	"github.com/idiolect/idiolect/schemas"
)

// leastKeeping is added to the grace, so that a reply that arrives at its end can still be stored.
const leastKeeping = 10 * time.Second

// Teacher asks an LLM, and pays for each question only once.
type Teacher struct {
	Endpoint Endpoint
	// ForwardEndpoint, if set, is asked for forward pairs. A packer cannot mix the two directions.
	ForwardEndpoint Endpoint

	Replies interface {
		// Find sees every reply that any worker has kept.
		Find(ctx context.Context, id string, revision, attempt int) (schemas.Reply, bool, error)
		Keep(ctx context.Context, reply schemas.Reply) error
	}
	// Claim, if set, fails while another worker is asking about the same revision.
	Claim func(ctx context.Context, key string) (release func(), err error)
	// Allow, if set, fails when a style may not spend any more.
	Allow func(ctx context.Context, style string) error
	// Language, if set, gives a style's. The default is English.
	Language func(style string) string
	// Instruction, if set, takes the place of the usual one for inverse transfer.
	Instruction string
	// Mask keeps contact details out of the requests. They are put back into the answers.
	Mask bool
	// Identity tells this teacher's marks and forward transfers from those that another has left.
	Identity string
	// Model tells its forward pairs' replies from another's, at whatever address it is reached.
	Model string
	// Grace is how long a paid reply may take to store after its caller has given up.
	Grace time.Duration

	inFlight singleflight.Group
}

// Rewrite returns the kept reply if there is one, whatever demonstrations that was asked with. After an objection it is the second attempt.
func (t *Teacher) Rewrite(ctx context.Context, sentence schemas.Sentence, objection string, shown []schemas.Demonstration) (schemas.Candidate, error) {
	q := rewriting(t.language(sentence.Style), sentence, objection, shown)
	if t.Instruction != "" { // what a second try adds stays
		q.instruction = t.Instruction + strings.TrimPrefix(q.instruction, wordingOf(q.Language).rewrite)
	}
	reply, err := t.ask(ctx, t.Endpoint, q)
	if err != nil {
		return schemas.Candidate{}, err
	}
	candidate := schemas.Candidate{Sentence: sentence, Origin: schemas.OriginTeacher, Attempt: reply.Attempt, Teacher: reply.Teacher, Demonstrations: reply.Demonstrations}
	if sentence.Synthetic {
		candidate.Origin = schemas.OriginSynthetic
	}
	candidate.Neutral, candidate.Flaw = answer(reply, sentence.Text)
	return candidate, nil
}

// Compose asks for a new sentence like the examples, on the topic of that number. A style pays for each name once.
// It returns nothing if the reply holds no sentence.
func (t *Teacher) Compose(ctx context.Context, style, name string, examples []string, topic int) (string, error) {
	q := composing(t.language(style), examples, topic)
	q.ID, q.Style = "synthesis/"+style+"/"+name, style
	reply, err := t.ask(ctx, t.Endpoint, q)
	return sound(reply, strings.Repeat("x", q.room)), err
}

// Restyle is few-shot forward transfer. It returns nothing if the reply holds no rewrite, and the teacher's name.
func (t *Teacher) Restyle(ctx context.Context, style, text string, shown []schemas.Demonstration) (restyled, teacher string, err error) {
	reply, err := t.ask(ctx, t.Endpoint, t.named("forward", style, restyling(t.language(style), text, shown)))
	return sound(reply, text), reply.Teacher, err
}

// Translate returns nothing if the reply holds no translation, and the teacher's name. The terms to keep are the text's own.
func (t *Teacher) Translate(ctx context.Context, style, text, into string, keep []string) (translated, teacher string, err error) {
	reply, err := t.ask(ctx, t.Endpoint, t.named("translation", style, translating(t.language(style), text, into, keep)))
	return sound(reply, text), reply.Teacher, err
}

// Mark judges a forward or an inverse transfer from 1 to 10. It returns 0 if the reply holds no mark, and the judge's name.
func (t *Teacher) Mark(ctx context.Context, style, input, output string, forward bool, shown []schemas.Demonstration) (_ float64, judge string, _ error) {
	reply, err := t.ask(ctx, t.Endpoint, t.named("judge", style, marking(t.language(style), input, output, forward, shown)))
	return mark(reply), reply.Teacher, err
}

// named gives a question that is about no sentence an id from its content, so that it too is paid for once.
// A new field of Question would change every such id.
func (t *Teacher) named(kind, style string, q Question) Question {
	q.ID, q.Style = fmt.Sprintf("%s/%.16x", kind, sha256.Sum256(fmt.Appendln(nil, t.Identity, style, q))), style
	return q
}

func (t *Teacher) language(style string) string {
	if t.Language == nil {
		return ""
	}
	return t.Language(style)
}

func (t *Teacher) ask(ctx context.Context, endpoint Endpoint, q Question) (schemas.Reply, error) {
	key, masked := q.key(), spans.Masked{}
	if t.Mask {
		masked = q.mask()
	}
	result, err, _ := t.inFlight.Do(key, func() (any, error) { return t.reply(ctx, endpoint, key, q) })
	if errors.Is(err, context.Canceled) && ctx.Err() == nil {
		err = fault.Wait(0, "a request that another caller gave up")
	}
	reply := result.(schemas.Reply)
	reply.Text = masked.Restore(reply.Text)
	return reply, err
}

// reply looks for a kept reply only once it holds the claim, since another worker keeps its reply before it lets go.
func (t *Teacher) reply(ctx context.Context, endpoint Endpoint, key string, q Question) (schemas.Reply, error) {
	if t.Claim != nil {
		release, err := t.Claim(ctx, key)
		if err != nil {
			return schemas.Reply{}, err
		}
		defer release()
	}
	reply, found, err := t.Replies.Find(ctx, q.ID, q.revision, q.attempt)
	if err == nil && !found && t.Allow != nil {
		q.allow = func(ctx context.Context) error { return t.Allow(ctx, q.Style) }
		err = q.allow(ctx)
	}
	if err != nil || found {
		return reply, err
	}
	// A request keeps its place until its reply is stored. That bounds what a kill loses, and how far a budget is overrun.
	free := q.holding()
	defer free()
	q.charge = t.keep
	if reply, err = endpoint.Ask(ctx, q); err != nil {
		return reply, err
	}
	return reply, t.keep(ctx, reply)
}

func (t *Teacher) keep(ctx context.Context, reply schemas.Reply) error {
	keeping, release := outlive(ctx, t.Grace+leastKeeping)
	defer release()
	return t.Replies.Keep(keeping, reply)
}
