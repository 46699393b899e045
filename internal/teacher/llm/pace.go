package llm

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/idiolect/idiolect/internal/fault"
)

const longestRest = 30 * time.Second

// pace keeps requests within the limits per minute, and adapts how many are in flight: a 429
// halves that, and each answer adds a little, up to the ceiling. Its line decides who goes next.
// Only the style that was refused rests, since its prompts may be the cause. Otherwise each meets the limit by itself.
type pace struct {
	requests, tokens *rate.Limiter
	ceiling          float64

	mu       sync.Mutex
	window   float64
	inFlight int
	line     line
	cutAt    time.Time
	answers  int
	refusals map[string]refusal // by style
}

// refusal is a style's latest 429.
type refusal struct {
	at, notBefore time.Time
	rest          time.Duration // stands in for a Retry-After that is missing
	unanswered    bool          // whether the style has had no answer since
	answers       int           // all styles', when it was first so
}

var errResting = errors.New("the teacher is limiting the rate: " + rateRemedy)

// turn is one request's place in flight.
type turn struct {
	*pace
	style    string
	sent     time.Time
	reserved int
}

func newPace(config Config) *pace {
	// Providers enforce a minute's limit over shorter spans too, so only a second's worth may go at once.
	limiter := func(perMinute int) *rate.Limiter {
		if perMinute == 0 {
			return rate.NewLimiter(rate.Inf, 1)
		}
		return rate.NewLimiter(rate.Limit(perMinute)/60, max(1, perMinute/60))
	}
	ceiling := float64(config.Concurrency)
	return &pace{requests: limiter(config.RequestsPerMinute), tokens: limiter(config.TokensPerMinute), ceiling: ceiling, window: ceiling, refusals: map[string]refusal{}}
}

func (p *pace) limit() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return int(p.window)
}

// await returns once a question of about so many tokens may be sent.
func (p *pace) await(ctx context.Context, q Question, tokens int) (turn, error) {
	w := &waiter{style: q.Style, prefix: q.prefix(), called: make(chan struct{})}
	p.change(func() { p.line.join(w) })
	select {
	case <-w.called:
	case <-ctx.Done():
	}
	p.mu.Lock()
	delay, err := time.Until(p.refusals[q.Style].notBefore), cmp.Or(w.dismissed, ctx.Err())
	p.mu.Unlock()
	if err == nil && delay > rateLimitDelay { // its place is for another style meanwhile
		err = fault.Lacking(delay, errResting)
	}
	if err == nil && q.allow != nil {
		err = q.allow(ctx)
	}
	if err == nil {
		fault.Sleep(ctx, max(delay, p.requests.Reserve().Delay(), p.spend(tokens)))
	}
	if err = cmp.Or(err, ctx.Err()); err != nil {
		p.change(func() {
			if !p.line.leave(w) && w.dismissed == nil {
				p.inFlight--
			}
		})
		return turn{}, err
	}
	return turn{p, q.Style, time.Now(), tokens}, nil
}

// dismiss fails all who wait, with nothing sent.
func (p *pace) dismiss(cause error) {
	p.change(func() {
		for _, w := range p.line.waiting {
			w.dismissed = cause
			close(w.called)
		}
		p.line.waiting = nil
	})
}

// spend takes tokens from the limiter, which gives a burst at a time, and returns when they will have been earned.
func (p *pace) spend(tokens int) (delay time.Duration) {
	for now := time.Now(); tokens > 0 && p.tokens.Limit() != rate.Inf; tokens -= p.tokens.Burst() {
		delay = p.tokens.ReserveN(now, min(tokens, p.tokens.Burst())).DelayFrom(now)
	}
	return delay
}

// change applies a change and admits those who now fit.
func (p *pace) change(apply func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for apply(); len(p.line.waiting) > 0 && p.inFlight < int(p.window); p.inFlight++ {
		close(p.line.next().called)
	}
}

// answered makes later requests pay for tokens beyond the estimate.
func (t turn) answered(tokens int) (free func()) {
	t.spend(min(tokens, 1<<20) - t.reserved)
	return func() {
		t.change(func() {
			t.inFlight--
			t.window, t.answers = min(t.ceiling, t.window+1/t.window), t.answers+1
			if r, ok := t.refusals[t.style]; ok {
				r.rest, r.unanswered = r.rest/2, false
				t.refusals[t.style] = r
			}
		})
	}
}

func (t turn) failed(f *failure) {
	t.change(func() {
		if t.inFlight--; !f.crowded {
			return
		}
		r := t.refusals[t.style]
		if !r.unanswered {
			r.unanswered, r.answers = true, t.answers
		}
		alone := t.answers > r.answers // the others are answered
		if t.sent.After(r.at) {        // those that were in flight with it tell nothing new
			if r.at = time.Now(); alone || t.window < 2 { // so only waiting is left
				r.rest = min(max(rateLimitDelay, 2*r.rest), longestRest)
			}
		}
		if !alone && t.sent.After(t.cutAt) {
			t.window, t.cutAt = max(1, t.window/2), time.Now()
		}
		if until := time.Now().Add(cmp.Or(f.retryAfter, r.rest)); until.After(r.notBefore) {
			r.notBefore = until
		}
		if t.refusals[t.style] = r; t.line.last.style == t.style {
			t.line.run = longestRun
		}
	})
}
