package vectorstore

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestALargeSearchFindsNearDuplicatesAndFollowsWrites(t *testing.T) {
	const dimensions, count = 100, 2*exactPoints + 200
	s, err := OpenEmbedded(t.TempDir(), Space{Embedder: "test/embedder", Dimensions: dimensions})
	check(t, err)
	defer func() { check(t, s.Close()) }()
	random := rand.New(rand.NewPCG(1, 2))
	around := func(centre []float32, spread float64) (vector []float32) {
		for _, x := range centre {
			vector = append(vector, x+float32(spread*random.NormFloat64()))
		}
		return vector
	}
	all := points(0, count)
	for i := range all { // far from the origin, as some embedders' vectors are
		all[i].Vector = around(slices.Repeat([]float32{4}, dimensions), 1)
	}
	filter := Filter{Kind: "demo"}
	finds := func(wanted Point) bool {
		matches, err := s.Search(t.Context(), filter, [][]float32{around(wanted.Vector, 0.4)}, 3)
		if check(t, err); len(matches[0]) != 3 {
			t.Fatalf("got %d matches", len(matches[0]))
		}
		return matches[0][0].ID == wanted.ID
	}
	for _, end := range []int{count - 100, count} {
		check(t, s.Upsert(t.Context(), all[:end]))
		for _, p := range all[end-60 : end] {
			if found := finds(p); found != (p.Kind == "demo") {
				t.Errorf("%s, a %s: found is %v", p.ID, p.Kind, found)
			}
		}
	}
	old := all[1]
	all[1].Vector = all[0].Vector
	if check(t, s.Upsert(t.Context(), all[1:2])); finds(old) || !finds(all[1]) {
		t.Error("a replaced point is searched as it was")
	}
	if check(t, s.Delete(t.Context(), "demo", []string{all[1].ID})); finds(all[1]) {
		t.Error("a deleted point is found")
	}
}
