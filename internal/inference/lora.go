package inference

import "slices"

// lora is the two matrices that an adapter adds to each projection of its base.
type lora struct {
	rank  int
	parts []loraPart
}

type loraPart struct {
	down       []int8    // a row for each input
	scales, up []float32 // of the columns of that, and a row for each of them
}

// newLora has zeros. Its second matrices are outside Go's heap, where each loaded style would let as much garbage gather again.
func newLora(a architecture, rank int) (_ lora, free func()) {
	var outputs int
	for _, p := range a.projections() {
		outputs += p.out
	}
	l := lora{rank: rank}
	memory, free := allocate(rank * outputs)
	for _, p := range a.projections() {
		l.parts, memory = append(l.parts, loraPart{make([]int8, p.in*rank), make([]float32, rank), memory[:rank*p.out]}), memory[rank*p.out:]
	}
	return l, free
}

// inputs starts with the graph's "own", which is 1 at the ranks that each token takes: as many as its adapter has, from the first on.
func (l lora) inputs(adapters []*Adapter, first func(*Adapter) int) []operand {
	own := newTensor[float32](len(adapters), l.rank)
	for token, a := range adapters {
		for i := range a.rank {
			own.row(token)[first(a)+i] = 1
		}
	}
	all := []operand{own}
	for _, p := range l.parts {
		all = append(all, tensorOf(p.down, len(p.down)/l.rank, l.rank), tensorOf(p.scales, l.rank), tensorOf(p.up, l.rank, len(p.up)/l.rank))
	}
	return all
}

// bank lays the adapters of a step side by side, as one of a higher rank. A token adds zeros for the ranks of the others, so its sums are as they are alone.
type bank struct {
	lora
	free func()
	held [turns]*Adapter
}

// inputs are for tokens that have these adapters.
func (b *bank) inputs(adapters []*Adapter) []operand {
	wanted := slices.Compact(slices.Clone(adapters))
	if len(wanted) == 1 {
		return wanted[0].inputs(adapters, func(*Adapter) int { return 0 })
	}
	if rank := turns * slices.MaxFunc(wanted, func(a, b *Adapter) int { return a.rank - b.rank }).rank; b.rank < rank {
		b.empty()
		b.lora, b.free = newLora(wanted[0].base.architecture, rank)
	}
	for _, a := range wanted {
		if !slices.Contains(b.held[:], a) {
			b.hold(slices.IndexFunc(b.held[:], func(old *Adapter) bool { return !slices.Contains(wanted, old) }), a)
		}
	}
	return b.lora.inputs(adapters, b.first)
}

// first is where the ranks of an adapter that it holds begin.
func (b *bank) first(a *Adapter) int { return slices.Index(b.held[:], a) * b.rank / turns }

func (b *bank) hold(place int, a *Adapter) {
	b.held[place] = a
	first := b.first(a)
	for i, from := range a.parts {
		to := b.parts[i]
		for row := range len(from.down) / a.rank {
			copy(to.down[row*b.rank+first:], from.down[row*a.rank:][:a.rank])
		}
		copy(to.scales[first:], from.scales)
		copy(to.up[first*len(from.up)/a.rank:], from.up)
	}
}

func (b *bank) empty() {
	if b.free != nil {
		b.free()
	}
	*b = bank{}
}
