package inference

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
)

// packing says which sequences share a batch.
type packing struct {
	rows int
	// takes reports whether a batch, with so much padding then, takes one more sequence of a length.
	takes func(size, width, padding, length int) bool
}

const (
	batchRows   = 32
	batchTokens = 2048 // bounds memory when the sequences are long
)

// snugly is for a graph that runs once. A batch that has 256 tokens takes no sequence that would be over a fifth padding.
func snugly(rows int) packing {
	return packing{rows, func(size, width, _, length int) bool { return size*width < 256 || 5*length >= 4*width }}
}

// forDecoding allows more rows and more padding. Every step reads all the weights, so one more batch costs as much as several more rows.
func forDecoding(beams int) packing {
	const rows, spareRows = 96, 6
	return packing{rows / max(1, beams), func(_, width, padding, _ int) bool { return padding <= spareRows*width }}
}

// cores is the budget that all models share, first come first served. A batch runs on one core, which wastes less
// than dividing each product among threads. Go's count follows a container's CPU quota.
var (
	allCores = runtime.GOMAXPROCS(0)
	cores    = semaphore.NewWeighted(int64(allCores))
)

// inBatches calls run on groups of sequences of similar length, the longest first and several at once,
// and returns the results in the order of the sequences.
func inBatches[R any](ctx context.Context, sequences [][]int64, how packing, run func([][]int64) ([]R, error)) ([]R, error) {
	return inGroups(ctx, sequences, how, func(members []int) ([]R, error) { return run(pick(sequences, members)) })
}

// inGroups is inBatches for a caller that needs the indexes of each batch's sequences.
func inGroups[R any](ctx context.Context, sequences [][]int64, how packing, run func(members []int) ([]R, error)) ([]R, error) {
	if len(sequences) == 1 { // someone is probably waiting for it, so it does not queue behind batches
		return run([]int{0})
	}
	order, results := longestFirst(sequences), make([]R, len(sequences))
	rows := min(how.rows, (len(order)-1)/runtime.GOMAXPROCS(0)+1) // so that every core has a batch
	group, running := errgroup.WithContext(ctx)
	for len(order) > 0 && cores.Acquire(running, 1) == nil {
		size, width := 1, len(sequences[order[0]])
		for padding := 0; size < min(rows, len(order)) && (size+1)*width <= batchTokens; size++ {
			length := len(sequences[order[size]])
			if padding += width - length; !how.takes(size, width, padding, length) {
				break
			}
		}
		members := order[:size]
		order = order[size:]
		group.Go(func() (err error) {
			defer cores.Release(1)
			defer func() { // the stage that called cannot catch what happens here
				if cause := recover(); cause != nil {
					err = fmt.Errorf("panic: %v", cause)
				}
			}()
			out, err := run(members)
			for i, result := range out {
				results[members[i]] = result
			}
			return err
		})
	}
	if err := cmp.Or(group.Wait(), ctx.Err()); err != nil {
		return nil, err
	}
	return results, nil
}

// longestFirst returns the sequences' indexes.
func longestFirst(sequences [][]int64) []int {
	order := make([]int, len(sequences))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(len(sequences[b]), len(sequences[a])) })
	return order
}

func pick[T any](items []T, members []int) []T {
	picked := make([]T, len(members))
	for i, member := range members {
		picked[i] = items[member]
	}
	return picked
}

// pad lays the sequences out as one matrix, with a mask that is 1 at their tokens.
func pad(sequences [][]int64, filler int64) (ids, mask *tensor[int64]) {
	width := 0
	for _, sequence := range sequences {
		width = max(width, len(sequence))
	}
	ids, mask = newTensor[int64](len(sequences), width), newTensor[int64](len(sequences), width)
	for i, sequence := range sequences {
		for j := range width {
			if j < len(sequence) {
				ids.row(i)[j], mask.row(i)[j] = sequence[j], 1
			} else {
				ids.row(i)[j] = filler
			}
		}
	}
	return ids, mask
}

// truncate shortens an encoder's input to limit tokens, keeping its closing special token.
func truncate(ids []int64, limit int) []int64 {
	if len(ids) <= limit {
		return ids
	}
	return append(ids[:limit-1], ids[len(ids)-1])
}
