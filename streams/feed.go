package streams

import (
	"context"
	"iter"
	"slices"
	"sync"
)

// feed reads a partition into the queue until it is lost or the stage stops.
func (w *workers[In, Out]) feed(p *partition) {
	ctx, cancel := context.WithCancel(p.owned)
	defer cancel()
	defer context.AfterFunc(w.running, cancel)()
	var behind sync.WaitGroup
	defer behind.Wait()
	p.wake = func(due []any) {
		tasks := make([]*task[In], len(due))
		for i, t := range due {
			tasks[i] = t.(*task[In])
		}
		w.queue.put(true, tasks...)
	}
	for records, next := range w.read(ctx, p, p.finished()) {
		tasks := make([]*task[In], 0, len(records))
		for _, record := range records {
			t, err := w.decode(ctx, p, record)
			if ctx.Err() != nil || err != nil && !record.blank() && !w.bury(p, Failure{Record: record, Cause: err, Attempts: 1}) {
				return
			}
			if err != nil {
				continue
			}
			if taken, fellBehind := p.offer(record, t.lane, t.turn); taken {
				tasks = append(tasks, t)
			} else if w.Lane == nil { // nothing that lies behind it could go first
				w.admit(tasks...)
				if !p.await(ctx, fellBehind, record, t.lane) {
					return
				}
				tasks, t.turn = append(tasks[:0], t), p.claim(fellBehind, record.Offset)
				p.catchUp(fellBehind, record.Offset+1)
			} else if fellBehind != nil {
				behind.Go(func() { w.catchUp(ctx, p, fellBehind, record.Offset) })
			}
		}
		w.admit(tasks...)
		p.moveTo(next)
		for p.crowded() && ctx.Err() == nil {
			sleep(ctx, pollInterval)
		}
	}
}

// admit queues the tasks that no earlier record of their key holds back.
func (w *workers[In, Out]) admit(tasks ...*task[In]) {
	w.queue.put(false, slices.DeleteFunc(tasks, func(t *task[In]) bool { return t.from.holds(t.turn, t) })...)
}

// catchUp reads one lane's records, at the pace at which they finish, until it reaches the partition's head.
func (w *workers[In, Out]) catchUp(ctx context.Context, p *partition, l *lane, offset int64) {
	for records, next := range w.read(ctx, p, offset) {
		for _, record := range records {
			if p.catchUp(l, record.Offset) {
				return
			}
			// The head has buried those that cannot be decoded.
			if t, err := w.decode(ctx, p, record); err == nil && p.await(ctx, l, record, t.lane) {
				t.turn = p.claim(l, record.Offset)
				w.admit(t)
			}
			if ctx.Err() != nil {
				return
			}
		}
		if p.catchUp(l, next) {
			return
		}
	}
}

// read gives a partition's records a fetch at a time, with the offset after them, until ctx ends. The next fetch is made while one is in use.
func (w *workers[In, Out]) read(ctx context.Context, p *partition, offset int64) iter.Seq2[[]Record, int64] {
	type fetched struct {
		records []Record
		next    int64
	}
	return func(yield func([]Record, int64) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		ahead := make(chan fetched)
		go func() {
			defer close(ahead)
			for {
				ended := w.watch.begin("reading", w.watch.patience)
				records, next, err := w.client.fetch(ctx, w.In.Name, p.id, offset, fetchBytes)
				if ended(); err != nil {
					return
				}
				select {
				case ahead <- fetched{records, next}:
					offset = next
				case <-ctx.Done():
					return
				}
			}
		}()
		for f := range ahead {
			if !yield(f.records, f.next) {
				return
			}
		}
	}
}

func (w *workers[In, Out]) decode(ctx context.Context, p *partition, record Record) (t *task[In], err error) {
	t = &task[In]{record: record, from: p}
	t.tombstone = w.Answers && len(record.Value) == 0 && !record.blank() && (len(record.Key) > 0 || foreign(record.Topic))
	if !t.tombstone {
		if t.event, err = w.In.decode(ctx, w.client, record); err == nil && w.Lane != nil {
			t.lane = w.Lane(t.event)
		}
	}
	if err == nil && w.Answers {
		t.turn = w.turnOf(t)
	}
	return t, err
}
