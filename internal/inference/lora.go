package inference

import (
	"math"
	"slices"
)

// lora is the two matrices that an adapter adds to each projection of its base. The second is in float32, or at rest in bf16, as its file has it.
type lora[Up float32 | uint16] struct {
	rank  int
	parts []loraPart[Up]
	free  func()
}

type loraPart[Up any] struct {
	down   []int8    // a row for each input
	scales []float32 // of its columns
	up     []Up      // a row for each of those
}

// newLora has zeros. They are outside Go's heap, where each loaded style would let as much garbage gather again.
func newLora[Up float32 | uint16](a architecture, rank int) lora[Up] {
	var inputs, outputs int
	for _, p := range a.projections() {
		inputs, outputs = inputs+p.in, outputs+p.out
	}
	downs, freeDowns := allocate[int8](rank * inputs)
	ups, freeUps := allocate[Up](rank * outputs)
	l := lora[Up]{rank: rank, free: func() { freeDowns(); freeUps() }}
	for _, p := range a.projections() {
		l.parts = append(l.parts, loraPart[Up]{downs[:rank*p.in], make([]float32, rank), ups[:rank*p.out]})
		downs, ups = downs[rank*p.in:], ups[rank*p.out:]
	}
	return l
}

// bank lays the adapters of a step side by side, as one of a higher rank. A token adds zeros for the ranks of the others, so its sums are as they are alone.
type bank struct {
	lora[float32]
	held []*Adapter // by place
}

// inputs are for tokens that have these adapters. The first is the graph's "own", which is 1 at the ranks that each token takes.
func (b *bank) inputs(adapters []*Adapter) []operand {
	if rank := len(b.held) * slices.MaxFunc(adapters, func(a, b *Adapter) int { return a.rank - b.rank }).rank; b.rank < rank {
		b.empty()
		b.lora = newLora[float32](adapters[0].base.architecture, rank)
	}
	own := newTensor[float32](len(adapters), b.rank)
	for token, a := range adapters {
		if !slices.Contains(b.held, a) {
			b.hold(slices.IndexFunc(b.held, func(old *Adapter) bool { return !slices.Contains(adapters, old) }), a)
		}
		for i := range a.rank {
			own.row(token)[b.first(a)+i] = 1
		}
	}
	all := []operand{own}
	for _, p := range b.parts {
		all = append(all, tensorOf(p.down, len(p.down)/b.rank, b.rank), tensorOf(p.scales, b.rank), tensorOf(p.up, b.rank, len(p.up)/b.rank))
	}
	return all
}

// first is where the ranks of an adapter that it holds begin.
func (b *bank) first(a *Adapter) int { return slices.Index(b.held, a) * b.rank / len(b.held) }

func (b *bank) hold(place int, a *Adapter) {
	b.held[place] = a
	first := b.first(a)
	for i, from := range a.parts {
		to := b.parts[i]
		for row := range len(from.down) / a.rank {
			copy(to.down[row*b.rank+first:], from.down[row*a.rank:][:a.rank])
		}
		copy(to.scales[first:], from.scales)
		up := to.up[first*len(from.up)/a.rank:]
		for j, half := range from.up {
			up[j] = math.Float32frombits(uint32(half)<<16) * a.factor
		}
	}
}

func (b *bank) empty() {
	if b.free != nil {
		b.free()
	}
	b.lora = lora[float32]{}
	clear(b.held)
}
