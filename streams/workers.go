package streams

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// task is a record on its way through a stage.
type task[In any] struct {
	record   Record
	event    In
	from     *partition
	attempts int
	alone    bool // it was in a batch that failed
}

// workers is the working half of a running stage: it reads, batches, handles, retries and publishes.
type workers[In, Out any] struct {
	Stage[In, Out]
	client  *Client
	running context.Context // ends when the stage is told to stop
	queue   chan *task[In]

	pauseMu sync.Mutex
	resume  time.Time
}

// feed reads a partition into the queue until it is lost or the stage stops.
func (w *workers[In, Out]) feed(p *partition) {
	ctx, cancel := context.WithCancel(p.owned)
	defer cancel()
	defer context.AfterFunc(w.running, cancel)()
	for offset := p.finished(); ; {
		records, next, err := w.client.fetch(ctx, w.In.Name, p.id, offset)
		if err != nil {
			return
		}
		for _, record := range records {
			if p.begin(ctx, record) != nil {
				return
			}
			event, err := w.In.Codec.Decode(record.Value, record.Schema)
			if err != nil {
				w.bury(p, Failure{Record: record, Cause: err, Attempts: 1})
				continue
			}
			w.enqueue(&task[In]{record: record, event: event, from: p})
		}
		offset = next
		p.moveTo(next)
	}
}

func (w *workers[In, Out]) enqueue(t *task[In]) {
	select {
	case w.queue <- t:
	case <-t.from.owned.Done():
	case <-w.running.Done():
	}
}

func (w *workers[In, Out]) enqueueAfter(delay time.Duration, batch ...*task[In]) {
	time.AfterFunc(delay, func() {
		for _, t := range batch {
			w.enqueue(t)
		}
	})
}

// run returns when the stage has been told to stop and the calls under way have ended.
func (w *workers[In, Out]) run() {
	var group sync.WaitGroup
	for range w.Concurrency {
		group.Go(func() {
			for w.running.Err() == nil {
				for _, batch := range w.take() {
					if w.awaitResume() {
						w.process(batch)
					}
				}
			}
		})
	}
	group.Wait()
}

// take waits for one task and adds those that are already queued, so a batch never waits to fill.
func (w *workers[In, Out]) take() (batches [][]*task[In]) {
	var together []*task[In]
	add := func(t *task[In]) {
		if t.alone {
			batches = append(batches, []*task[In]{t})
		} else {
			together = append(together, t)
		}
	}
	select {
	case t := <-w.queue:
		add(t)
	case <-w.running.Done():
	}
	for range w.Batch - 1 {
		select {
		case t := <-w.queue:
			add(t)
			continue
		default:
		}
		break
	}
	return append(batches, together)
}

func (w *workers[In, Out]) process(batch []*task[In]) {
	batch = slices.DeleteFunc(batch, func(t *task[In]) bool { return t.from.owned.Err() != nil })
	if len(batch) == 0 {
		return
	}
	ctx, release := whileOwned(batch)
	defer release()
	err := w.handle(ctx, batch)
	if err == nil {
		for _, t := range batch {
			t.from.finish(t.record.Offset)
		}
	} else if ctx.Err() == nil {
		w.fail(ctx, batch, err)
	}
}

// whileOwned returns a context that ends when none of a batch's partitions is owned any more.
func whileOwned[In any](batch []*task[In]) (context.Context, func()) {
	ctx, cancel := context.WithCancel(context.Background())
	watches := map[*partition]func() bool{}
	for _, t := range batch {
		watches[t.from] = nil
	}
	var owned atomic.Int64
	owned.Store(int64(len(watches)))
	for p := range watches {
		watches[p] = context.AfterFunc(p.owned, func() {
			if owned.Add(-1) == 0 {
				cancel()
			}
		})
	}
	return ctx, func() {
		for _, stop := range watches {
			stop()
		}
		cancel()
	}
}

// handle runs the stage's function and returns once its outputs are acknowledged.
func (w *workers[In, Out]) handle(ctx context.Context, batch []*task[In]) (err error) {
	defer func() {
		if value := recover(); value != nil {
			w.client.log.Error("a stage panicked", "stage", w.Name, "panic", value, "stack", string(debug.Stack()))
			err = fmt.Errorf("panic: %v", value)
		}
	}()
	events := make([]In, len(batch))
	for i, t := range batch {
		events[i] = t.event
	}
	outputs, err := w.Handle(ctx, events)
	if err != nil {
		return err
	}
	routed, err := route(w.Out, outputs)
	for i := 0; err == nil && i < len(routed); i++ {
		err = w.client.Write(ctx, routed[i]...)
	}
	return err
}

// route encodes each output for the topic of its type.
func route[Out any](topics []AnyTopic, outputs []Out) ([][]Record, error) {
	routed := make([][]Record, len(topics))
nextOutput:
	for _, output := range outputs {
		for i, topic := range topics {
			record, ok, err := topic.encode(output)
			if err != nil {
				return nil, err
			}
			if ok {
				routed[i] = append(routed[i], record)
				continue nextOutput
			}
		}
		return nil, fmt.Errorf("the stage has no output topic for a %T", output)
	}
	return routed, nil
}

func (w *workers[In, Out]) fail(ctx context.Context, batch []*task[In], err error) {
	var delayed interface{ RetryAfter() time.Duration }
	var paused interface{ Paused() bool }
	var permanent interface{ Permanent() bool }
	switch t := batch[0]; {
	case errors.As(err, &delayed):
		delay := max(delayed.RetryAfter(), time.Millisecond)
		delay += rand.N(delay / 4)
		if errors.As(err, &paused) && paused.Paused() && w.pause(delay) && w.Paused != nil {
			w.Paused(ctx, err)
		}
		w.enqueueAfter(delay, batch...)
	case len(batch) > 1:
		for _, t := range batch {
			t.alone = true
		}
		w.enqueueAfter(0, batch...)
	case t.attempts+1 >= w.Attempts || errors.As(err, &permanent) && permanent.Permanent():
		w.bury(t.from, Failure{Record: t.record, Event: t.event, Cause: err, Attempts: t.attempts + 1})
	default:
		t.attempts, t.alone = t.attempts+1, true
		w.enqueueAfter(backoff(t.attempts, 250*time.Millisecond, 30*time.Second), t)
	}
}

func (w *workers[In, Out]) bury(p *partition, failure Failure) {
	w.client.log.Warn("dead-lettering a record", "stage", w.Name, "partition", p.id, "offset", failure.Offset, "cause", failure.Cause)
	if w.client.persist(p.owned, "store a dead letter", func() error { return w.Dead(p.owned, failure) }) == nil {
		p.finish(failure.Offset)
	}
}

// pause holds back new calls, and reports whether the stage was not paused already.
func (w *workers[In, Out]) pause(delay time.Duration) bool {
	w.pauseMu.Lock()
	defer w.pauseMu.Unlock()
	now := time.Now()
	began := now.After(w.resume)
	if until := now.Add(delay); until.After(w.resume) {
		w.resume = until
	}
	return began
}

// awaitResume reports whether the stage is still running once no pause is in force.
func (w *workers[In, Out]) awaitResume() bool {
	for {
		w.pauseMu.Lock()
		left := time.Until(w.resume)
		w.pauseMu.Unlock()
		if running := sleep(w.running, left); left <= 0 || !running {
			return running
		}
	}
}
