package inference

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/idiolect/idiolect/internal/fault"
)

// steps has a base's open batches step together, whatever their adapters, so that the weights are read once for all.
// A step begins when each of them waits for it. There are never more of them than attention has turns.
type steps struct {
	base *Base

	mu      sync.Mutex
	open    int
	waiting []*causalBatch
	closed  bool

	lone, mixed bank // for steps of one adapter, and of several
}

func (s *steps) join() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.open++
}

func (s *steps) leave() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.open--
	s.begin()
	s.rest()
}

func (s *steps) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	s.rest()
}

// rest frees the banks once no batch is open. The small one is kept for the next sentence.
func (s *steps) rest() {
	if s.open > 0 {
		return
	}
	if s.mixed.empty(); s.closed {
		s.lone.empty()
	}
}

// take returns once the batch's step has run.
func (s *steps) take(b *causalBatch) error {
	s.mu.Lock()
	s.waiting = append(s.waiting, b)
	s.begin()
	s.mu.Unlock()
	return <-b.stepped
}

func (s *steps) begin() {
	if batches := s.waiting; s.open > 0 && len(batches) == s.open {
		s.waiting = nil
		go func() {
			err := s.run(batches)
			for _, b := range batches {
				b.stepped <- err
			}
		}()
	}
}

// run belongs to no one caller, so none can cancel it.
func (s *steps) run(batches []*causalBatch) (err error) {
	defer fault.Recover(&err)
	var rows, top int
	for _, b := range batches {
		rows, top = rows+len(b.slots), max(top, b.top)
	}
	var r reading
	for _, b := range batches {
		b.read(&r, turns/len(batches)-1, rows)
	}
	for range turns - r.turns {
		r.skip(s.base.architecture)
	}
	logProbs, tokenIDs := newTensor[float32](len(r.read), top), newTensor[int64](len(r.read), top)
	for _, b := range batches {
		b.logProbs, b.tokenIDs = logProbs, tokenIDs
	}
	inputs := []operand{tensorOf(r.tokens, len(r.tokens)), tensorOf(r.flat, len(r.flat)), tensorOf(r.read, len(r.read)), tensorOf([]int64{int64(top)}, 1)}
	adapters := &s.lone
	if slices.ContainsFunc(batches, func(b *causalBatch) bool { return b.adapter != batches[0].adapter }) {
		adapters = &s.mixed
	}
	inputs = slices.Concat(inputs, r.layouts, r.caches, adapters.inputs(r.adapters))
	if err := cores.Acquire(context.Background(), int64(allCores)); err != nil {
		return err
	}
	defer cores.Release(int64(allCores))
	if err := s.base.session.run(context.Background(), inputs, slices.Concat([]operand{logProbs, tokenIDs}, r.caches)); err != nil {
		return fmt.Errorf("decode: %w", err)
	}
	return nil
}

// reading is the inputs of a step. See ConvertBase.
type reading struct {
	tokens, flat, read []int64
	adapters           []*Adapter // of each token
	turns              int
	attended           int // the places that those have, padding included
	layouts, caches    []operand
}

// turn has attention take some tokens of each slot, which then has so many.
func (r *reading) turn(a *Adapter, tokens [][]int64, seen []int32, cache []operand) {
	var spread []int64
	width := len(slices.MaxFunc(tokens, func(a, b []int64) int { return len(a) - len(b) }))
	last := make([]int32, len(seen))
	for slot, own := range tokens {
		for i := range width { // the last token stands in for padding, which comes after all that is read
			if spread = append(spread, int64(len(r.tokens)+min(i, len(own)-1))); i < len(own) {
				r.flat, r.adapters = append(r.flat, int64(r.attended+i)), append(r.adapters, a)
			}
		}
		r.tokens, r.attended = append(r.tokens, own...), r.attended+width
		r.read, last[slot] = append(r.read, int64(len(r.tokens)-1)), seen[slot]-1
	}
	r.layouts = append(r.layouts, tensorOf(spread, len(tokens), width), tensorOf(last, len(last)), tensorOf([]int32{slices.Max(seen)}, 1))
	r.caches, r.turns = append(r.caches, cache...), r.turns+1
}

// skip gives a turn the least that the graph takes: one token, of which nothing is kept.
func (r *reading) skip(a architecture) {
	r.layouts = append(r.layouts, tensorOf([]int64{0}, 1, 1), tensorOf([]int32{0}, 1), tensorOf([]int32{1}, 1))
	r.caches = append(r.caches, slices.Repeat([]operand{newTensor[float32](1, a.KeyHeads, 1, a.HeadSize)}, 2*a.Layers)...)
}
