package llm

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"sync"
	"time"

	"github.com/idiolect/idiolect/internal/fault"
)

// A sentence that fails gets a few tries, and more only once its style has had an answer. So no fault of the endpoint dead-letters
// a backlog, and no pattern of faults has a sentence sent without end. Where no other sentence gets that answer, a probe does.
const (
	triesPerAnswer = 3
	mostTries      = 24

	canary = "Good morning."
	// The gap between a style's probes doubles, until a sentence is answered.
	shortestGap, longestGap = time.Second, 16 * time.Second
)

var (
	// aboutTheSentence matches the refusals that another sentence may not meet.
	aboutTheSentence = regexp.MustCompile(`(?i)content[_ ](filter|policy|management)|invalid_prompt|moderation|context[_ ](length|size|window)|maximum model length`)
	// fullCache is what llama.cpp answers to all the requests that share one.
	fullCache = regexp.MustCompile(`(?i)context size has been exceeded`)
)

// tries returns after how many a failure is the sentence's fault, and whether it may be that at all when it first comes.
func (f *failure) tries() (most int, suspect bool) {
	refused := f.status == http.StatusBadRequest || f.status == http.StatusRequestEntityTooLarge || f.status == http.StatusUnprocessableEntity
	switch {
	case f.crowded || aboutQuota.MatchString(f.detail):
		return mostTries, false
	case aboutTheSentence.MatchString(f.detail) && (refused || f.status == http.StatusForbidden || f.status == http.StatusInternalServerError):
		return 1, true
	case refused:
		return triesPerAnswer, true
	}
	return mostTries, f.status == http.StatusInternalServerError
}

// lane is how the endpoint has treated one style, whose demonstrations may be the cause.
type lane struct {
	mu       sync.Mutex
	answers  int // also to probes
	run      int // the failures since the last
	outage   int // the number of the first answer after the last probe that failed
	suspects map[string]*suspect
	failedAt time.Time

	probing chan struct{} // held while one is under way, and for the fields below
	due     time.Time
	gap     time.Duration
	real    int   // the answers that there were at the last
	down    error // what the last came to
}

// suspect is a sentence that has failed, and has had no answer since.
type suspect struct {
	*failure
	tries, unanswered int // all, and those since its style's last answer
	answers           int // its lane's, at its last failure
}

func (c *Client) laneOf(style string) *lane {
	l, _ := c.lanes.LoadOrStore(style, &lane{suspects: map[string]*suspect{}, probing: make(chan struct{}, 1)})
	return l.(*lane)
}

func (l *lane) answered(id string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.answers, l.run = l.answers+1, 0
	delete(l.suspects, id)
}

// failed reports whether it is time to doubt the endpoint.
func (l *lane) failed(q Question, f *failure) (doubt bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	s := l.suspects[q.key()]
	if s == nil {
		s = new(suspect)
	} else if s.answers < l.answers {
		s.unanswered = 0
	}
	if *s = (suspect{f, s.tries + 1, s.unanswered + 1, l.answers}); !q.pack { // whose members soon go alone
		l.suspects[q.key()] = s
	}
	l.run, l.failedAt = l.run+1, time.Now()
	return l.run >= triesPerAnswer || l.answers == 0
}

// standing is the verdict on a sentence, or else whether it must wait for its style to get an answer.
func (l *lane) standing(q Question) (held bool, verdict error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	s := l.suspects[q.key()]
	if s == nil {
		return false, nil
	}
	most, _ := s.failure.tries()
	if s.answers == l.answers {
		return s.unanswered >= triesPerAnswer || s.tries >= most, nil
	}
	// The last try shows nothing if it may have been part of an outage: a probe has failed since the answer before it, or
	// the sentence failed twice with no answer between. A refusal that names the sentence needs no second try.
	excused := s.answers < l.outage || most > 1 && s.unanswered > 1
	if s.tries < most || s.tries < mostTries && excused {
		return false, nil
	}
	delete(l.suspects, q.key())
	if most == 1 {
		return false, fault.Permanent(fmt.Errorf("the teacher refused this sentence (%s)", s.detail))
	}
	return false, fault.Permanent(fmt.Errorf("the teacher has failed on this sentence %d times, and answers others (%s)", s.tries, s.detail))
}

// queueing reports whether sentences with tries left are taking turns at a limit on the rate. Any of them is as good as a probe.
func (l *lane) queueing() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, s := range l.suspects {
		if s.crowded && s.tries < mostTries && (s.answers < l.answers || s.unanswered < triesPerAnswer) {
			return time.Since(l.failedAt) < 2*longestRest
		}
	}
	return false
}

// admit fails unless a question may be sent now.
func (c *Client) admit(ctx context.Context, model string, q Question) error {
	l := c.laneOf(q.Style)
	held, verdict := l.standing(q)
	if !held {
		return verdict
	} else if l.queueing() {
		return fault.Wait(shortestGap, "the teacher to answer another sentence")
	} else if err := c.probe(ctx, model, q); err != nil {
		return err
	} else if held, verdict = l.standing(q); held {
		return fault.Wait(shortestGap, "the teacher to answer another sentence")
	}
	return verdict
}

// blame decides what follows a request that gave no reply.
func (c *Client) blame(ctx context.Context, model string, q Question, err error) error {
	f, sent := errors.AsType[*failure](err)
	if !sent || errors.Is(f, context.Canceled) {
		return err
	}
	l := c.laneOf(q.Style)
	doubt := l.failed(q, f)
	if _, suspect := f.tries(); !suspect {
		return c.endpointFault(f)
	} else if doubt {
		if err := c.probe(ctx, model, q); err != nil {
			return err
		}
	}
	if _, verdict := l.standing(q); verdict != nil {
		return verdict
	}
	return fault.Wait(max(f.retryAfter, shortestGap), "another try")
}

// probe asks a harmless sentence with a question's demonstrations, if that is due. It fails if the endpoint has answered nothing since one failed.
func (c *Client) probe(ctx context.Context, model string, q Question) error {
	l := c.laneOf(q.Style)
	select {
	case l.probing <- struct{}{}:
		defer func() { <-l.probing }()
	case <-ctx.Done():
		return ctx.Err()
	}
	l.mu.Lock()
	answers := l.answers
	l.mu.Unlock()
	if answers > l.real {
		l.gap, l.down, l.real = 0, nil, answers
	}
	if time.Now().Before(l.due) {
		return l.down
	}
	q.text, q.hold = canary, nil
	reply, _, err := c.complete(ctx, model, q)
	f, failed := errors.AsType[*failure](err)
	if err != nil && (!failed || errors.Is(f, context.Canceled)) {
		return err
	}
	l.gap = min(max(shortestGap, 2*l.gap), longestGap)
	l.due, l.down = time.Now().Add(l.gap), nil
	if !failed {
		l.answered("")
		l.real++
		return c.charge(ctx, q, reply)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.outage, l.down = l.answers+1, c.endpointFault(f)
	return l.down
}
