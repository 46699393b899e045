package llm

import (
	"context"
	"net/http"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// pace keeps requests within the limits per minute, and adapts how many are in flight: a 429
// halves that, and each answer adds a little, up to the ceiling. Callers go in order of arrival.
type pace struct {
	requests, tokens *rate.Limiter
	ceiling          float64

	mu        sync.Mutex
	window    float64
	inFlight  int
	waiting   []chan struct{}
	cutAt     time.Time
	notBefore time.Time // from Retry-After
}

// turn is one request's place in flight.
type turn struct {
	*pace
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
	return &pace{requests: limiter(config.RequestsPerMinute), tokens: limiter(config.TokensPerMinute), ceiling: ceiling, window: ceiling}
}

func (p *pace) limit() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return int(p.window)
}

// await returns once a request of about so many tokens may be sent.
func (p *pace) await(ctx context.Context, tokens int) (turn, error) {
	admitted := make(chan struct{})
	p.change(func() { p.waiting = append(p.waiting, admitted) })
	select {
	case <-admitted:
	case <-ctx.Done():
	}
	p.mu.Lock()
	delay := time.Until(p.notBefore)
	p.mu.Unlock()
	if ctx.Err() == nil {
		if delay = max(delay, p.requests.Reserve().Delay(), p.spend(tokens)); delay > 0 {
			select {
			case <-time.After(delay):
			case <-ctx.Done():
			}
		}
	}
	if ctx.Err() != nil {
		p.change(func() {
			if i := slices.Index(p.waiting, admitted); i >= 0 {
				p.waiting = slices.Delete(p.waiting, i, i+1)
			} else {
				p.inFlight--
			}
		})
		return turn{}, ctx.Err()
	}
	return turn{p, time.Now(), tokens}, nil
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
	for apply(); len(p.waiting) > 0 && p.inFlight < int(p.window); p.waiting = p.waiting[1:] {
		p.inFlight++
		close(p.waiting[0])
	}
}

// answered makes later requests pay for tokens beyond the estimate.
func (t turn) answered(tokens int) {
	t.spend(min(tokens, 1<<20) - t.reserved)
	t.change(func() {
		t.inFlight--
		t.window = min(t.ceiling, t.window+1/t.window)
	})
}

func (t turn) failed(f *failure) {
	t.change(func() {
		if t.inFlight--; f.status != http.StatusTooManyRequests {
			return
		}
		if t.sent.After(t.cutAt) { // the others that were in flight tell nothing new
			t.window, t.cutAt = max(1, t.window/2), time.Now()
		}
		if until := time.Now().Add(f.retryAfter); until.After(t.notBefore) {
			t.notBefore = until
		}
	})
}
