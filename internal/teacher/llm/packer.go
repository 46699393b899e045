package llm

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/schemas"
)

const (
	// gathering is how long a pack that is not full waits for more sentences.
	gathering = 50 * time.Millisecond
	// A teacher gets single sentences after so many packs in a row of which it answered under half.
	mostUnfollowed = 3
	// A sentence goes alone after so many of its packs have failed, since it may be the cause.
	mostFailedPacks = 2
	mostSuspects    = 10_000
)

// Endpoint pays for one reply.
type Endpoint interface {
	Ask(ctx context.Context, q Question) (schemas.Reply, error)
}

// Packer is an Endpoint that puts concurrent rewrites of one style into one request. Each gets a reply of its own, with its share of the bill.
// It sends one pack at a time until the teacher has followed one, so that a teacher that cannot costs only a few.
type Packer struct {
	endpoint Endpoint
	size     int
	slots    chan struct{}

	mu          sync.Mutex
	waiting     []*seat
	dispatching bool
	followed    bool // whether any pack has been
	unfollowed  int
	failures    map[string]int // by sentence
}

// seat is a sentence that waits for its pack. Its reply has no text if the pack gave none for it.
type seat struct {
	Question
	ctx   context.Context
	done  chan struct{}
	reply schemas.Reply
	err   error
}

// NewPacker has up to inFlight packs of up to size sentences under way.
func NewPacker(endpoint Endpoint, size, inFlight int) *Packer {
	return &Packer{endpoint: endpoint, size: size, slots: make(chan struct{}, inFlight), failures: map[string]int{}}
}

// Ask asks alone about whatever cannot be packed, or has no good answer in its pack.
func (p *Packer) Ask(ctx context.Context, q Question) (schemas.Reply, error) {
	s := &seat{Question: q, ctx: ctx, done: make(chan struct{})}
	if p.enqueue(s) {
		select {
		case <-s.done:
		case <-ctx.Done():
			if p.withdraw(s) {
				return schemas.Reply{}, ctx.Err()
			}
			<-s.done // it has been sent, and will be charged for
		}
		if s.err != nil || s.reply.Text != "" {
			return s.reply, s.err
		}
	}
	reply, err := p.endpoint.Ask(ctx, q)
	addUsage(&reply, s.reply)
	return reply, err
}

func (p *Packer) enqueue(s *seat) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !s.packable || p.unfollowed >= mostUnfollowed || p.failures[s.ID] >= mostFailedPacks {
		return false
	}
	if p.waiting = append(p.waiting, s); !p.dispatching {
		p.dispatching = true
		go p.dispatch()
	}
	return true
}

func (p *Packer) withdraw(s *seat) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	before := len(p.waiting)
	p.waiting = slices.DeleteFunc(p.waiting, func(other *seat) bool { return other == s })
	return len(p.waiting) < before
}

// dispatch makes a pack only once it can be sent, when the choice is widest. It returns when no sentence waits.
func (p *Packer) dispatch() {
	for {
		p.slots <- struct{}{}
		p.mu.Lock()
		if len(p.waiting) < p.size {
			p.mu.Unlock()
			time.Sleep(gathering)
			p.mu.Lock()
		}
		size := p.size
		if p.unfollowed >= mostUnfollowed {
			size = 1
		}
		var members []*seat
		members, p.waiting = neighbours(p.waiting, size)
		p.dispatching = len(members) > 0
		trial := !p.followed
		p.mu.Unlock()
		if len(members) == 0 {
			<-p.slots
			return
		}
		deliver := func() {
			p.send(members)
			<-p.slots
			for _, s := range members {
				close(s.done)
			}
		}
		if trial {
			deliver()
		} else {
			go deliver()
		}
	}
}

func (p *Packer) send(members []*seat) {
	if len(members) == 1 {
		return
	}
	ctx, cancel := context.WithCancel(context.WithoutCancel(members[0].ctx))
	defer cancel()
	var gone atomic.Int64
	for _, s := range members {
		defer context.AfterFunc(s.ctx, func() {
			if gone.Add(1) == int64(len(members)) {
				cancel()
			}
		})()
	}
	q, shown := packed(members)
	free := q.holding()
	reply, err := p.endpoint.Ask(ctx, q)
	answered := 0
	if err == nil {
		answered = unpack(reply, shown, members)
	}
	freeAfter(members, free)

	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.failures) > mostSuspects {
		clear(p.failures)
	}
	for _, s := range members {
		if err == nil {
			delete(p.failures, s.ID)
		} else if errors.Is(err, fault.ErrBudget) || errors.Is(err, errResting) { // it was not sent
			s.err = err
		} else if p.failures[s.ID]++; !fault.IsPermanent(err) { // otherwise each goes alone, and the culprit shows
			s.err = err
		}
	}
	switch {
	case err != nil || p.unfollowed >= mostUnfollowed:
	case 2*answered >= len(members):
		p.followed, p.unfollowed = true, 0
	default:
		if p.unfollowed++; p.unfollowed == mostUnfollowed {
			slog.Warn("the teacher does not follow the packed format, so it gets single sentences from now on: set llm.pack=1 to spare these tries")
		}
	}
}

// freeAfter frees a pack's place once each member that it answered has let go. The others need places of their own.
func freeAfter(members []*seat, free func()) {
	var holding sync.WaitGroup
	for _, s := range members {
		if s.reply.Text != "" {
			holding.Add(1)
			s.freeing(holding.Done)
		}
	}
	go func() {
		holding.Wait()
		free()
	}()
}
