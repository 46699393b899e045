package kmeans

import (
	"math"
	"slices"
	"testing"
)

func at(angle float64) []float32 {
	return []float32{float32(math.Cos(angle)), float32(math.Sin(angle))}
}

func TestTheSilhouetteFindsTheClustersAndEachGivesItsMiddle(t *testing.T) {
	var vectors [][]float32
	for _, centre := range []float64{0, 2, 4} {
		for _, offset := range []float64{-0.1, -0.05, 0, 0.05, 0.1} {
			vectors = append(vectors, at(centre+offset))
		}
	}
	c, silhouettes := Choose(vectors, []int{2, 3, 6})
	if got := slices.Sorted(slices.Values(c.Central[:3])); c.K() != 3 || !slices.Equal(got, []int{2, 7, 12}) {
		t.Errorf("%d clusters around %v; silhouettes %v", c.K(), got, silhouettes)
	}
	near, within := c.Place(at(2.02))
	if _, far := c.Place(at(2.5)); near != c.Member[7] || !within || far {
		t.Errorf("placed in %d: within %v, and from afar %v", near, within, far)
	}
	if twins := Cluster([][]float32{{1, 0}, {1, 0}}, 8); twins.Member[0] != twins.Member[1] {
		t.Errorf("two equal vectors gave %v", twins.Member)
	}
}
