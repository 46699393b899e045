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

	"go.opentelemetry.io/otel/trace"
)

// The methods by which an error chooses what the runner does.
type (
	delayedError   interface{ RetryAfter() time.Duration }
	pausingError   interface{ Paused() bool }
	laneError      interface{ PausesLane() bool }
	permanentError interface{ Permanent() bool }
)

// workers is the working half of a running stage: it batches, handles, retries and publishes.
type workers[In, Out any] struct {
	Stage[In, Out]
	client  *Client
	send    sender
	running context.Context // ends when the stage is told to stop
	queue   *queue[In]
	watch   *watch

	pauseMu sync.Mutex
	resume  time.Time
	working bool // the start, or the last pause, is over

	pausedLanes map[string]lanePause
}

// run returns when the stage has been told to stop and the calls under way have ended.
func (w *workers[In, Out]) run() {
	var group sync.WaitGroup
	for range w.Concurrency {
		group.Go(func() {
			for w.running.Err() == nil {
				if batch := w.queue.take(w.running, w.Batch); w.awaitResume() {
					w.process(batch)
				}
			}
		})
	}
	group.Wait()
}

func (w *workers[In, Out]) process(batch []*task[In]) {
	batch = slices.DeleteFunc(batch, func(t *task[In]) bool { return t.from.owned.Err() != nil })
	if len(batch) == 0 {
		return
	}
	if left := w.laneResumesIn(batch[0].lane); left > 0 {
		time.AfterFunc(left, func() { w.queue.put(true, batch...) })
		return
	}
	ctx, release := whileOwned(batch)
	defer release()
	began, ended := time.Now(), w.watch.begin("a call", w.Patience)
	err := w.handle(ctx, batch)
	ended()
	if err != nil {
		if ctx.Err() == nil {
			w.fail(ctx, batch, err)
		}
		return
	}
	refused := 0
	for _, t := range batch {
		if t.refused {
			refused++
		}
	}
	w.client.metrics.seconds.WithLabelValues(w.Name).Observe(time.Since(began).Seconds())
	w.client.metrics.records.WithLabelValues(w.Name, outcomeDone).Add(float64(len(batch) - refused))
	w.client.metrics.records.WithLabelValues(w.Name, outcomeError).Add(float64(refused))
	finish(batch)
	w.endPause(ctx, began, func(lane string) bool { return lane == batch[0].lane })
}

// finish goes a run at a time, so that its partition's reader wakes once.
func finish[In any](batch []*task[In]) {
	for from := 0; from < len(batch); {
		p, offsets, turns := batch[from].from, make([]int64, 0, len(batch)-from), []*turn(nil)
		for ; from < len(batch) && batch[from].from == p; from++ {
			if offsets = append(offsets, batch[from].record.Offset); batch[from].turn != nil {
				turns = append(turns, batch[from].turn)
			}
		}
		p.finish(offsets, turns)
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
	events := make([]In, 0, len(batch))
	for _, t := range batch {
		if !t.tombstone {
			events = append(events, t.event)
		}
	}
	spans := startSpans(ctx, w.Name, batch)
	defer func() {
		if value := recover(); value != nil {
			w.client.log.Error("a stage panicked", "stage", w.Name, "panic", value, "stack", string(debug.Stack()))
			err = fmt.Errorf("panic: %v", value)
		}
		spans.end(err)
	}()
	produce := w.produce
	if w.Answers {
		produce = w.answer
	}
	routed, err := produce(trace.ContextWithSpan(ctx, spans.each[0]), batch, events, spans)
	for i := 0; err == nil && i < len(routed); i++ {
		err = w.client.write(ctx, w.send, routed[i])
	}
	return err
}

// produce returns the stage's outputs as each of its topics' records.
func (w *workers[In, Out]) produce(ctx context.Context, _ []*task[In], events []In, spans spans) ([][]Record, error) {
	outputs, err := w.Handle(ctx, events)
	if err != nil {
		return nil, err
	}
	routed := make([][]Record, len(w.Out))
	for place, output := range outputs {
		i, record, err := w.encode(ctx, output, Record{})
		if err != nil {
			return nil, err
		}
		record.trace = spans.parentOf(record, place, len(outputs))
		if routed[i] == nil {
			routed[i] = make([]Record, 0, len(outputs)-place)
		}
		routed[i] = append(routed[i], record)
	}
	return routed, nil
}

// encode is for the topic of an output's type, whose place in Out it returns.
func (w *workers[In, Out]) encode(ctx context.Context, output Out, answers Record) (int, Record, error) {
	for i, topic := range w.Out {
		if record, ok, err := topic.encode(ctx, w.client, output, answers); ok || err != nil {
			return i, record, err
		}
	}
	return 0, Record{}, fmt.Errorf("the stage has no output topic for a %T", output)
}

func (w *workers[In, Out]) fail(ctx context.Context, batch []*task[In], err error) {
	var delayed delayedError
	var paused pausingError
	var own laneError
	var permanent permanentError
	var delay time.Duration
	switch t := batch[0]; {
	case errors.As(err, &delayed):
		delay = max(delayed.RetryAfter(), time.Millisecond)
		delay += rand.N(delay / 4)
		if !errors.As(err, &paused) || !paused.Paused() {
			break
		} else if errors.As(err, &own) && own.PausesLane() {
			w.pauseLane(ctx, lanePause{err, t.lane, time.Now().Add(delay)})
		} else if w.pause(delay) {
			w.tell(ctx, err)
		}
	case len(batch) > 1:
		for _, t := range batch {
			t.alone = true
		}
	case t.attempts+1 >= w.Attempts || errors.As(err, &permanent) && permanent.Permanent():
		if w.bury(t.from, Failure{Record: t.record, Event: t.event, Cause: err, Attempts: t.attempts + 1}) {
			finish(batch)
		}
		return
	default:
		t.attempts, t.alone = t.attempts+1, true
		delay = backoff(t.attempts, 250*time.Millisecond, 30*time.Second)
		w.client.metrics.records.WithLabelValues(w.Name, outcomeRetried).Inc()
	}
	time.AfterFunc(delay, func() { w.queue.put(true, batch...) })
}

// bury reports whether the dead letter was stored before the partition was lost.
func (w *workers[In, Out]) bury(p *partition, failure Failure) bool {
	w.client.log.Warn("dead-lettering a record", "stage", w.Name, "partition", p.id, "offset", failure.Offset, "cause", failure.Cause)
	w.client.metrics.records.WithLabelValues(w.Name, outcomeDead).Inc()
	return w.client.persist(p.owned, "store a dead letter", func() error { return w.Dead(p.owned, failure) }) == nil
}
