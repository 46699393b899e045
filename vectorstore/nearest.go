package vectorstore

import (
	"context"
	"runtime"
	"slices"
	"sort"

	"golang.org/x/sync/errgroup"

	"github.com/idiolect/idiolect/internal/kmeans"
)

// queriesPerPass is how many queries share one pass over the points: enough
// that memory is not the bottleneck, and few enough to stay in the cache.
const queriesPerPass = 8

// nearest ranks a sketch's points for each query: all of them, if it has no signs. All vectors have length 1.
func nearest(ctx context.Context, among sketch, queries [][]float32, limit int) ([][]Match, error) {
	results := make([][]Match, len(queries))
	if limit == 0 {
		return results, nil
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for start := 0; start < len(queries); start += queriesPerPass {
		group.Go(func() error {
			end := min(start+queriesPerPass, len(queries))
			if err := ctx.Err(); err != nil {
				return err
			}
			if among.signs == nil {
				rank(among.points, queries[start:end], results[start:end], limit)
				return nil
			}
			distances := make([]int32, len(among.points))
			for q := start; q < end; q++ {
				rank(among.candidates(queries[q], limit, distances), queries[q:q+1], results[q:q+1], limit)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return results, nil
}

// rank merges points into each query's best matches so far.
func rank(points []*Point, queries [][]float32, results [][]Match, limit int) {
	for _, p := range points {
		for q, query := range queries {
			score, best := kmeans.Dot(query, p.Vector), results[q]
			if len(best) == limit {
				if score <= best[limit-1].Score {
					continue
				}
				best = best[:limit-1]
			}
			at := sort.Search(len(best), func(i int) bool { return best[i].Score < score })
			results[q] = slices.Insert(best, at, Match{ID: p.ID, Text: p.Text, Score: score})
		}
	}
}
