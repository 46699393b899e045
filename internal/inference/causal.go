package inference

import (
	"context"
	"fmt"
	"runtime"
	"slices"
)

// stepGuesses is how many guesses all the rows of a step may have. With more rows, multiplying takes longer than reading the weights.
const stepGuesses = 32

// causalBatch is the state of one batch between an adapter's steps. The attention cache has a slot for each row, which
// the graph extends in place. The rows in use hold the first slots, in any order.
type causalBatch struct {
	adapter *Adapter
	span    int         // the tokens that a slot has room for
	cache   [][]float32 // the keys and values of each layer, by slot, head, token and channel
	spare   []float32   // the cache of a turn that has no guesses to read
	free    func()

	places   []int // of the rows' slots
	slots    []slot
	guessing bool // which a beam search has no use for
	guesses  int  // of each slot in the last step

	top      int
	logProbs *tensor[float32] // by turn and slot
	tokenIDs *tensor[int64]
}

type slot struct {
	draft
	seen    int     // the tokens in the cache, without any guesses that are not confirmed
	pending []int64 // those that the next step reads
}

func (a *Adapter) start(_ context.Context, sources [][]int64, beams, top int) (batch, error) {
	b := &causalBatch{adapter: a, guessing: beams == 1, top: min(top, a.base.Vocabulary), logProbs: &tensor[float32]{}, tokenIDs: &tensor[int64]{}}
	for row, source := range sources {
		b.slots = append(b.slots, slot{draft: draft{text: source, at: len(a.manifest.Opening)}, pending: source})
		b.places, b.span = append(b.places, row), max(b.span, a.span(source))
	}
	b.spare = make([]float32, a.base.KeyHeads*a.base.HeadSize)
	size := len(sources) * beams * b.span * len(b.spare)
	var memory []float32
	memory, b.free = allocate(2 * a.base.Layers * size)
	b.cache = slices.Collect(slices.Chunk(memory, size))
	return b, nil
}

func (b *causalBatch) close() { b.free() }

// reading is the inputs of a step. See ConvertBase.
type reading struct {
	tokens, flat, read []int64
	attended           int // the places that the turns so far have, padding included
	turns, caches      []operand
}

// turn has attention take some tokens of each slot, which then has so many.
func (r *reading) turn(tokens [][]int64, seen []int32, cache []operand) {
	var spread []int64
	width := len(slices.MaxFunc(tokens, func(a, b []int64) int { return len(a) - len(b) }))
	last := make([]int32, len(seen))
	for slot, own := range tokens {
		for i := range width { // the last token stands in for padding, which comes after all that is read
			if spread = append(spread, int64(len(r.tokens)+min(i, len(own)-1))); i < len(own) {
				r.flat = append(r.flat, int64(r.attended+i))
			}
		}
		r.tokens, r.attended = append(r.tokens, own...), r.attended+width
		r.read, last[slot] = append(r.read, int64(len(r.tokens)-1)), seen[slot]-1
	}
	r.turns = append(r.turns, tensorOf(spread, len(tokens), width), tensorOf(last, len(last)), tensorOf([]int32{slices.Max(seen)}, 1))
	r.caches = append(r.caches, cache...)
}

// skip gives a turn the least that the graph takes: one token, of which nothing is kept.
func (r *reading) skip(cache []operand) {
	r.turns = append(r.turns, tensorOf([]int64{0}, 1, 1), tensorOf([]int32{0}, 1), tensorOf([]int32{1}, 1))
	r.caches = append(r.caches, cache...)
}

func (b *causalBatch) reading() (r reading) {
	base, rows := b.adapter.base, len(b.slots)
	if b.guessing {
		b.guesses = min(mostGuesses, stepGuesses/rows)
	}
	var cache []operand
	for _, part := range b.cache {
		cache = append(cache, tensorOf(part[:rows*b.span*len(b.spare)], rows, base.KeyHeads, b.span, base.HeadSize))
	}
	tokens, seen := make([][]int64, rows), make([]int32, rows)
	for i := range b.slots {
		s := &b.slots[i]
		s.guess(b.guesses)
		s.seen += len(s.pending)
		tokens[i], seen[i] = s.pending, int32(s.seen)
	}
	r.turn(tokens, seen, cache)
	for guess := range b.guesses {
		for i, s := range b.slots {
			tokens[i], seen[i] = s.guesses[guess:guess+1], seen[i]+1
		}
		r.turn(tokens, seen, cache)
	}
	for range mostGuesses - b.guesses {
		r.skip(slices.Repeat([]operand{tensorOf(b.spare, 1, base.KeyHeads, 1, base.HeadSize)}, len(cache)))
	}
	return r
}

func (b *causalBatch) step(ctx context.Context) error {
	base, r := b.adapter.base, b.reading()
	inputs := []operand{tensorOf(r.tokens, len(r.tokens)), tensorOf(r.flat, len(r.flat)), tensorOf(r.read, len(r.read)), tensorOf([]int64{int64(b.top)}, 1)}
	b.logProbs.resize(len(r.read), b.top)
	b.tokenIDs.resize(len(r.read), b.top)
	if err := cores.Acquire(ctx, int64(base.threads)); err != nil {
		return err
	}
	defer cores.Release(int64(base.threads))
	defer runtime.KeepAlive(b.adapter) // whose weights are freed with it
	if err := base.session.run(ctx, slices.Concat(inputs, r.turns, r.caches, b.adapter.weights), slices.Concat([]operand{b.logProbs, b.tokenIDs}, r.caches)); err != nil {
		return fmt.Errorf("decode: %w", err)
	}
	return nil
}

func (b *causalBatch) next(row int) ([]int64, []float32) {
	place := b.places[row]
	at := (b.guesses-len(b.slots[place].guesses))*len(b.slots) + place
	return b.tokenIDs.row(at), b.logProbs.row(at)
}

func (b *causalBatch) guessed(row int, token int64) bool {
	s := &b.slots[b.places[row]]
	right := s.confirm(token)
	if right {
		s.seen++
	}
	return right
}

func (b *causalBatch) retreat(row, kept int) {
	s := &b.slots[b.places[row]]
	s.seen, s.at = len(s.text)+kept, min(len(s.text), len(b.adapter.manifest.Opening)+kept)
}

// advance leaves a row in its parent's slot where it can. The others are copied to slots that no row continues.
func (b *causalBatch) advance(_, rows []int, tokens []int64) {
	places, slots := make([]int, len(rows)), make([]slot, len(rows))
	settle := func(i, place int) {
		s := b.slots[b.places[rows[i]]]
		s.follow(tokens[i])
		s.pending = tokens[i : i+1]
		places[i], slots[place] = place, s
	}
	var moving []int
	for i, row := range rows {
		if place := b.places[row]; place < len(rows) && slots[place].pending == nil {
			settle(i, place)
		} else {
			moving = append(moving, i)
		}
	}
	for _, i := range moving {
		settle(i, slices.IndexFunc(slots, func(s slot) bool { return s.pending == nil }))
		b.copySlot(places[i], b.places[rows[i]])
	}
	b.places, b.slots = places, slots
}

func (b *causalBatch) copySlot(to, from int) {
	heads, size := b.adapter.base.KeyHeads, b.adapter.base.HeadSize
	for _, part := range b.cache {
		for head := range heads {
			copy(part[(to*heads+head)*b.span*size:], part[(from*heads+head)*b.span*size:][:b.slots[from].seen*size])
		}
	}
}
