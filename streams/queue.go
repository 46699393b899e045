package streams

import (
	"context"
	"slices"
	"sync"
)

// task is a record on its way through a stage.
type task[In any] struct {
	record   Record
	event    In
	lane     string
	from     *partition
	attempts int
	alone    bool // it was in a batch that failed

	// These are for a stage that Answers.
	turn               *turn // nil if it has no key
	tombstone, refused bool
}

// queue hands out tasks a batch at a time, from each lane in turn. The partitions' windows bound it.
type queue[In any] struct {
	ready chan struct{} // signalled while there may be tasks

	mu    sync.Mutex
	turns []string // the lanes that have tasks
	lanes map[string][]*task[In]
}

func newQueue[In any]() *queue[In] {
	return &queue[In]{ready: make(chan struct{}, 1), lanes: map[string][]*task[In]{}}
}

// put adds new tasks at the back of their lanes. Those that come again go to the front, as they hold up commits.
func (q *queue[In]) put(again bool, tasks ...*task[In]) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, t := range tasks {
		if len(q.lanes[t.lane]) == 0 {
			q.turns = append(q.turns, t.lane)
		}
		if again {
			q.lanes[t.lane] = slices.Insert(q.lanes[t.lane], 0, t)
		} else {
			q.lanes[t.lane] = append(q.lanes[t.lane], t)
		}
	}
	q.signal()
}

// take waits for one task and adds those of its lane that are already queued, so a batch never waits to fill.
// It returns nothing if ctx ends, or another caller was quicker.
func (q *queue[In]) take(ctx context.Context, most int) (batch []*task[In]) {
	select {
	case <-q.ready:
	case <-ctx.Done():
		return nil
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.turns) == 0 {
		return nil
	}
	name := q.turns[0]
	tasks, n := q.lanes[name], 1
	for n < min(most, len(tasks)) && !tasks[0].alone && !tasks[n].alone {
		n++
	}
	batch = slices.Clone(tasks[:n])
	clear(tasks[:n])
	if q.turns = q.turns[1:]; n < len(tasks) {
		q.turns, q.lanes[name] = append(q.turns, name), tasks[n:]
	} else {
		delete(q.lanes, name)
	}
	q.signal()
	return batch
}

func (q *queue[In]) signal() {
	if len(q.turns) > 0 {
		select {
		case q.ready <- struct{}{}:
		default:
		}
	}
}
