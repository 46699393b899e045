package inference

import (
	"context"
	"fmt"
	"runtime"
	"slices"
)

// causalBatch is the state of one batch between an adapter's steps. The attention cache has a slot for each row, which
// the graph extends in place. The rows in use hold the first slots, in any order.
type causalBatch struct {
	adapter *Adapter
	span    int         // the tokens that a slot has room for
	cache   [][]float32 // the keys and values of each layer, by slot, head, token and channel
	free    func()

	slots   []int     // by row
	seen    []int     // by slot: the tokens in the cache
	pending [][]int64 // by slot: the tokens that the next step reads

	top      int
	logProbs *tensor[float32]
	tokenIDs *tensor[int64]
}

func (a *Adapter) start(_ context.Context, sources [][]int64, beams, top int) (batch, error) {
	b := &causalBatch{adapter: a, pending: sources, seen: make([]int, len(sources)*beams), top: min(top, a.base.Vocabulary)}
	b.logProbs, b.tokenIDs = &tensor[float32]{}, &tensor[int64]{}
	for row, source := range sources {
		b.slots, b.span = append(b.slots, row), max(b.span, a.span(source))
	}
	size := len(b.seen) * a.base.KeyHeads * b.span * a.base.HeadSize
	var memory []float32
	memory, b.free = allocate(2 * a.base.Layers * size)
	b.cache = slices.Collect(slices.Chunk(memory, size))
	return b, nil
}

func (b *causalBatch) close() { b.free() }

func (b *causalBatch) step(ctx context.Context) error {
	base, rows, width, longest := b.adapter.base, len(b.pending), 0, 0
	for slot, own := range b.pending {
		b.seen[slot] += len(own)
		width, longest = max(width, len(own)), max(longest, b.seen[slot])
	}
	var tokens, spread, flat, read []int64
	var last []int32
	for slot, own := range b.pending {
		for i := range width { // the last token stands in for padding, which comes after all that is read
			if spread = append(spread, int64(len(tokens)+min(i, len(own)-1))); i < len(own) {
				flat = append(flat, int64(slot*width+i))
			}
		}
		tokens = append(tokens, own...)
		read, last = append(read, int64(len(tokens)-1)), append(last, int32(b.seen[slot]-1))
	}
	var cache []operand
	for _, part := range b.cache {
		cache = append(cache, tensorOf(part[:rows*base.KeyHeads*b.span*base.HeadSize], rows, base.KeyHeads, b.span, base.HeadSize))
	}
	inputs := []operand{
		tensorOf(tokens, len(tokens)), tensorOf(spread, rows, width), tensorOf(flat, len(flat)),
		tensorOf(last, rows), tensorOf([]int32{int32(longest)}, 1), tensorOf(read, rows), tensorOf([]int64{int64(b.top)}, 1),
	}
	b.logProbs.resize(rows, b.top)
	b.tokenIDs.resize(rows, b.top)
	if err := cores.Acquire(ctx, int64(base.threads)); err != nil {
		return err
	}
	defer cores.Release(int64(base.threads))
	defer runtime.KeepAlive(b.adapter) // whose weights are freed with it
	if err := base.session.run(ctx, slices.Concat(inputs, cache, b.adapter.weights), slices.Concat([]operand{b.logProbs, b.tokenIDs}, cache)); err != nil {
		return fmt.Errorf("decode: %w", err)
	}
	return nil
}

func (b *causalBatch) next(row int) ([]int64, []float32) {
	return b.tokenIDs.row(b.slots[row]), b.logProbs.row(b.slots[row])
}

// advance leaves a row in its parent's slot where it can. The others are copied to slots that no row continues.
func (b *causalBatch) advance(_, rows []int, tokens []int64) {
	slots, pending := make([]int, len(rows)), make([][]int64, len(rows))
	var moving []int
	for i, row := range rows {
		if slot := b.slots[row]; slot < len(rows) && pending[slot] == nil {
			slots[i], pending[slot] = slot, tokens[i:i+1]
		} else {
			moving = append(moving, i)
		}
	}
	for _, i := range moving {
		slots[i] = slices.IndexFunc(pending, func(own []int64) bool { return own == nil })
		pending[slots[i]] = tokens[i : i+1]
		b.copySlot(slots[i], b.slots[rows[i]])
	}
	b.slots, b.pending = slots, pending
}

func (b *causalBatch) copySlot(to, from int) {
	heads, size := b.adapter.base.KeyHeads, b.adapter.base.HeadSize
	b.seen[to] = b.seen[from]
	for _, part := range b.cache {
		for head := range heads {
			copy(part[(to*heads+head)*b.span*size:], part[(from*heads+head)*b.span*size:][:b.seen[from]*size])
		}
	}
}
