package tokenizer

import (
	"container/heap"
	"fmt"
	"maps"
	"strings"
)

// bpe starts from single bytes and keeps joining the neighbours whose merge has
// the lowest rank, leftmost first. Like the library, it drops a byte that the
// vocabulary lacks.
type bpe struct {
	byteIDs map[rune]int64 // by the byte's spelling
	merges  map[[2]int64]merge
	whole   map[string]int64 // with ignore_merges, the words that are taken as they are
}

type merge struct {
	rank int
	id   int64
}

func newBPE(c component, ids map[string]int64, byteLevel bool) (model, error) {
	switch {
	case !byteLevel:
		return nil, unsupported("BPE without the ByteLevel pre-tokenizer")
	case c.Get("dropout").Num != 0:
		return nil, unsupported("BPE with dropout")
	case c.Get("continuing_subword_prefix").Str != "" || c.Get("end_of_word_suffix").Str != "":
		return nil, unsupported("BPE with a subword prefix or suffix")
	}
	m := &bpe{byteIDs: map[rune]int64{}, merges: make(map[[2]int64]merge, len(ids))}
	if c.Get("ignore_merges").Bool() {
		m.whole = maps.Clone(ids) // without the tokens that are added later
	}
	fallsBack := c.Get("unk_token").Value() != nil || c.Get("byte_fallback").Bool()
	for b, r := range runeOfByte {
		if id, ok := ids[string(r)]; ok {
			m.byteIDs[r] = id
		} else if fallsBack {
			return nil, unsupported(fmt.Sprintf("unk_token or byte_fallback in a BPE vocabulary without the byte %#02x", b))
		}
	}
	for rank, entry := range c.Get("merges").ForEach {
		var rule []string // written ["a", "b"], or "a b" in older files
		if entry.IsArray() {
			for _, side := range entry.ForEach {
				rule = append(rule, side.Str)
			}
		} else {
			rule = strings.Split(entry.Str, " ")
		}
		if len(rule) != 2 {
			return nil, fmt.Errorf("merge %q is not a pair", rule)
		}
		left, hasLeft := ids[rule[0]]
		right, hasRight := ids[rule[1]]
		joined, hasJoined := ids[rule[0]+rule[1]]
		if !hasLeft || !hasRight || !hasJoined {
			return nil, fmt.Errorf("merge %q is not in the vocabulary", rule)
		}
		m.merges[[2]int64{left, right}] = merge{int(rank.Int()), joined}
	}
	return m, nil
}

func (m *bpe) unknown() (int64, bool) { return 0, false }

// A symbol is a link in the list of a word's pieces.
type symbol struct {
	id             int64 // absorbed once merged into its left neighbour
	previous, next int
}

const absorbed = -1

// appendIDs keeps the possible merges in a heap, so that a word of n bytes
// takes O(n log n).
func (m *bpe) appendIDs(ids []int64, word string) []int64 {
	if id, ok := m.whole[word]; ok {
		return append(ids, id)
	}
	symbols := make([]symbol, 0, len(word))
	for _, r := range word {
		if id, ok := m.byteIDs[r]; ok {
			symbols = append(symbols, symbol{id, len(symbols) - 1, len(symbols) + 1})
		}
	}
	mergeAt := func(at int) (merge, bool) {
		if at < 0 || symbols[at].next == len(symbols) {
			return merge{}, false
		}
		found, ok := m.merges[[2]int64{symbols[at].id, symbols[symbols[at].next].id}]
		return found, ok
	}
	var queue mergeQueue
	offer := func(at int) {
		if found, ok := mergeAt(at); ok {
			heap.Push(&queue, candidate{found.rank, at})
		}
	}
	for at := range symbols {
		offer(at)
	}
	for len(queue) > 0 {
		best := heap.Pop(&queue).(candidate)
		found, ok := mergeAt(best.at)
		if !ok || found.rank != best.rank {
			continue // one of the two has changed since
		}
		left := &symbols[best.at]
		right := &symbols[left.next]
		left.id, left.next, right.id = found.id, right.next, absorbed
		if left.next < len(symbols) {
			symbols[left.next].previous = best.at
		}
		offer(left.previous)
		offer(best.at)
	}
	for at := 0; at < len(symbols); at = symbols[at].next {
		ids = append(ids, symbols[at].id)
	}
	return ids
}

type candidate struct{ rank, at int }

// mergeQueue implements heap.Interface.
type mergeQueue []candidate

func (q mergeQueue) Len() int      { return len(q) }
func (q mergeQueue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q *mergeQueue) Push(x any)   { *q = append(*q, x.(candidate)) }

func (q mergeQueue) Less(i, j int) bool {
	return q[i].rank < q[j].rank || q[i].rank == q[j].rank && q[i].at < q[j].at
}

func (q *mergeQueue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
