package streams

import (
	"context"
	"sync"

	"github.com/segmentio/kafka-go"
)

// rounds lets concurrent callers share requests to Kafka: all who come while one is under way go in
// the next. So a slow broker gets larger requests, and not a queue of small ones. Nobody joins a
// request that has been sent, whose answer could be older than a write that they have seen acknowledged.
type rounds[In, Out any] struct {
	request func([]In) (Out, error)

	mu      sync.Mutex
	next    *round[In, Out]
	running bool
}

type round[In, Out any] struct {
	items  []In
	done   chan struct{}
	answer Out
	err    error
}

// join returns the shared answer, and where in the request the caller's items began.
func (r *rounds[In, Out]) join(ctx context.Context, items ...In) (answer Out, first int, err error) {
	r.mu.Lock()
	if r.next == nil {
		r.next = &round[In, Out]{done: make(chan struct{})}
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

func (r *rounds[In, Out]) run() {
	for {
		r.mu.Lock()
		current := r.next
		r.next, r.running = nil, current != nil
		r.mu.Unlock()
		if current == nil {
			return
		}
		current.answer, current.err = r.request(current.items)
		close(current.done)
	}
}

// traffic is one topic's shared requests.
type traffic struct {
	writes rounds[kafka.Message, struct{}]
	ends   rounds[struct{}, []int64]
}

func (c *Client) trafficOf(topic string) *traffic {
	if known, ok := c.traffic.Load(topic); ok {
		return known.(*traffic)
	}
	t := new(traffic)
	t.writes.request = func(messages []kafka.Message) (struct{}, error) {
		return struct{}{}, c.writer.WriteMessages(context.Background(), messages...)
	}
	t.ends.request = func([]struct{}) ([]int64, error) {
		return c.tryOffsets(context.Background(), topic, kafka.LastOffsetOf)
	}
	known, _ := c.traffic.LoadOrStore(topic, t)
	return known.(*traffic)
}
