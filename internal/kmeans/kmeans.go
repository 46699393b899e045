// Package kmeans clusters unit vectors by cosine similarity.
package kmeans

import (
	"math"
	"math/rand/v2"
	"slices"
)

const maxRounds = 30

// Representatives finds up to k clusters and returns the index of the vector nearest each
// centre, in rising order. The same vectors in the same order give the same answer.
func Representatives(vectors [][]float32, k int) []int {
	if len(vectors) == 0 {
		return nil
	}
	centres := spreadOut(vectors, k)
	cluster := make([]int, len(vectors))
	similarity := make([]float32, len(vectors))
	for round := 0; ; round++ {
		moved := round == 0
		for i, vector := range vectors {
			was := cluster[i]
			cluster[i], similarity[i] = nearest(centres, vector)
			moved = moved || cluster[i] != was
		}
		if !moved || round == maxRounds {
			break
		}
		centres = means(vectors, cluster, len(centres))
	}
	best := map[int]int{}
	for i, c := range cluster {
		if j, ok := best[c]; !ok || similarity[i] > similarity[j] {
			best[c] = i
		}
	}
	var chosen []int
	for _, i := range best {
		chosen = append(chosen, i)
	}
	slices.Sort(chosen)
	return chosen
}

// spreadOut is k-means++: each first centre is drawn in proportion to its squared distance from the others.
func spreadOut(vectors [][]float32, k int) [][]float32 {
	random := rand.New(rand.NewPCG(1, uint64(len(vectors))))
	centres := [][]float32{vectors[random.IntN(len(vectors))]}
	distance := slices.Repeat([]float64{math.Inf(1)}, len(vectors))
	for len(centres) < min(k, len(vectors)) {
		var total float64
		for i, vector := range vectors {
			distance[i] = max(0, min(distance[i], float64(1-Dot(vector, centres[len(centres)-1]))))
			total += distance[i]
		}
		i := 0
		for draw := random.Float64() * total; i < len(vectors)-1 && draw >= distance[i]; i++ {
			draw -= distance[i]
		}
		centres = append(centres, vectors[i])
	}
	return centres
}

func nearest(centres [][]float32, vector []float32) (index int, similarity float32) {
	similarity = -2
	for i, centre := range centres {
		if s := Dot(centre, vector); s > similarity {
			index, similarity = i, s
		}
	}
	return index, similarity
}

func means(vectors [][]float32, cluster []int, k int) [][]float32 {
	centres := make([][]float32, k)
	for c := range centres {
		centres[c] = make([]float32, len(vectors[0]))
	}
	for i, vector := range vectors {
		for d, x := range vector {
			centres[cluster[i]][d] += x
		}
	}
	for _, centre := range centres {
		length := max(1e-12, float32(math.Sqrt(float64(Dot(centre, centre)))))
		for d := range centre {
			centre[d] /= length
		}
	}
	return centres
}

// Dot is the cosine similarity of two unit vectors.
func Dot(a, b []float32) (sum float32) {
	for i, x := range a {
		sum += x * b[i]
	}
	return sum
}
