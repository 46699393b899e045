// Package batching lets concurrent callers share requests: all who come while one is under way go in the
// next. So a slow server gets larger requests, and not a queue of small ones, and a lone caller waits for nobody.
package batching

import (
	"context"
	"sync"

	"github.com/idiolect/idiolect/internal/fault"
)

// Batcher makes one request at a time. Nobody joins one that has been sent, whose answer could be older than
// a write that they have seen acknowledged.
type Batcher[In, Out any] struct {
	Request func([]In) (Out, error)

	mu      sync.Mutex
	next    *batch[In, Out]
	running bool
}

type batch[In, Out any] struct {
	items  []In
	done   chan struct{}
	answer Out
	err    error
}

// Join returns the shared answer, and where in the request the caller's items began.
func (r *Batcher[In, Out]) Join(ctx context.Context, items ...In) (answer Out, first int, err error) {
	r.mu.Lock()
	if r.next == nil {
		r.next = &batch[In, Out]{done: make(chan struct{})}
	}
	joined := r.next
	first, joined.items = len(joined.items), append(joined.items, items...)
	if !r.running {
		r.running = true
		go r.run()
	}
	r.mu.Unlock()
	select {
	case <-joined.done:
		return joined.answer, first, joined.err
	case <-ctx.Done():
		return answer, first, ctx.Err()
	}
}

func (r *Batcher[In, Out]) run() {
	for {
		r.mu.Lock()
		current := r.next
		r.next, r.running = nil, current != nil
		r.mu.Unlock()
		if current == nil {
			return
		}
		r.send(current)
	}
}

func (r *Batcher[In, Out]) send(b *batch[In, Out]) {
	defer close(b.done)
	defer fault.Recover(&b.err) // no caller can, since this is not its goroutine
	b.answer, b.err = r.Request(b.items)
}
