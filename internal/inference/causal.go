package inference

import (
	"context"
	"slices"
)

// causalBatch is the state of one batch between an adapter's steps. The attention cache has a slot for each row, which
// the graph extends in place. The rows in use hold the first slots, in any order.
type causalBatch struct {
	adapter *Adapter
	span    int         // the tokens that a slot has room for
	cache   [][]float32 // the keys and values of each layer, by slot, head, token and channel
	free    func()

	places   []int // of the rows' slots
	slots    []slot
	guessing bool // which a beam search has no use for
	guesses  int  // of each slot in the last step
	luck     luck

	top      int
	stepped  chan error
	first    int              // of its rows among those of the last step, which are by turn and slot
	logProbs *tensor[float32] // of all those
	tokenIDs *tensor[int64]
}

type slot struct {
	draft
	seen    int     // the tokens in the cache, without any guesses that are not confirmed
	pending []int64 // those that the next step reads
}

func (a *Adapter) start(_ context.Context, sources [][]int64, beams, top int) (batch, error) {
	b := &causalBatch{adapter: a, guessing: beams == 1, top: min(top, a.base.Vocabulary), stepped: make(chan error, 1)}
	for row, source := range sources {
		b.slots = append(b.slots, slot{draft: draft{text: source, at: len(a.manifest.Opening)}, pending: source})
		b.places, b.span = append(b.places, row), max(b.span, a.span(source))
	}
	size := len(sources) * beams * b.span * a.base.KeyHeads * a.base.HeadSize
	var memory []float32
	memory, b.free = allocate[float32](2 * a.base.Layers * size)
	b.cache = slices.Collect(slices.Chunk(memory, size))
	a.base.steps.join()
	return b, nil
}

func (b *causalBatch) close() {
	b.adapter.base.steps.leave()
	b.free()
}

// read adds its turns to a step that has so many rows in all. Each guess takes a spare turn.
func (b *causalBatch) read(r *reading, spare, allRows int) {
	base, rows := b.adapter.base, len(b.slots)
	if b.first = len(r.read); b.guessing {
		b.guesses = b.luck.worth(spare, allRows)
	}
	var cache []operand
	for _, part := range b.cache {
		cache = append(cache, tensorOf(part[:rows*base.KeyHeads*b.span*base.HeadSize], rows, base.KeyHeads, b.span, base.HeadSize))
	}
	tokens, seen := make([][]int64, rows), make([]int32, rows)
	for i := range b.slots {
		s := &b.slots[i]
		s.guess(b.guesses)
		s.seen += len(s.pending)
		tokens[i], seen[i] = s.pending, int32(s.seen)
	}
	r.turn(b.adapter, tokens, seen, cache)
	for guess := range b.guesses {
		for i, s := range b.slots {
			tokens[i], seen[i] = s.guesses[guess:guess+1], seen[i]+1
		}
		r.turn(b.adapter, tokens, seen, cache)
	}
}

func (b *causalBatch) step(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return b.adapter.base.steps.take(b)
}

func (b *causalBatch) next(row int) ([]int64, []float32) {
	place := b.places[row]
	at := b.first + (b.guesses-len(b.slots[place].guesses))*len(b.slots) + place
	return b.tokenIDs.row(at)[:b.top], b.logProbs.row(at)[:b.top]
}

func (b *causalBatch) guessed(row int, token int64) bool {
	s := &b.slots[b.places[row]]
	b.luck.note(s.ahead(0) == token)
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
