package kmeans

import (
	"math"
	"slices"
	"testing"
)

func TestEachClusterGivesItsMiddle(t *testing.T) {
	var vectors [][]float32
	for _, centre := range []float64{0, 2, 4} {
		for _, offset := range []float64{-0.1, -0.05, 0, 0.05, 0.1} {
			vectors = append(vectors, []float32{float32(math.Cos(centre + offset)), float32(math.Sin(centre + offset))})
		}
	}
	if got := Representatives(vectors, 3); !slices.Equal(got, []int{2, 7, 12}) {
		t.Errorf("got %v", got)
	}
	if got := Representatives([][]float32{{1, 0}, {1, 0}}, 8); len(got) != 1 {
		t.Errorf("two equal vectors gave %v", got)
	}
}
