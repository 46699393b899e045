// Package kmeans clusters unit vectors by cosine similarity.
package kmeans

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
)

const (
	maxRounds = 30
	settled   = 200 // a clustering is, once at most one vector in so many moves
)

// Clustering is a division of some vectors.
type Clustering struct {
	Member  []int // each vector's cluster
	Central []int // the vectors, by falling similarity to their own cluster's centre

	centres [][]float32
	reach   []float32 // by cluster, the median of that similarity
}

// Cluster finds up to k clusters. The same vectors in the same order give the same answer.
func Cluster(vectors [][]float32, k int) Clustering {
	if len(vectors) == 0 {
		return Clustering{}
	}
	c := Clustering{Member: make([]int, len(vectors)), Central: make([]int, len(vectors)), centres: spreadOut(vectors, k)}
	similarity := make([]float32, len(vectors))
	for round := 0; ; round++ {
		moved := 0
		for i, vector := range vectors {
			was := c.Member[i]
			if c.Member[i], similarity[i] = nearest(c.centres, vector); round == 0 || c.Member[i] != was {
				moved++
			}
		}
		if moved <= len(vectors)/settled || round == maxRounds {
			break
		}
		c.centres = means(vectors, c.Member, len(c.centres))
	}
	for i := range c.Central {
		c.Central[i] = i
	}
	slices.SortStableFunc(c.Central, func(a, b int) int { return cmp.Compare(similarity[b], similarity[a]) })
	members := make([][]float32, len(c.centres))
	for _, i := range c.Central {
		members[c.Member[i]] = append(members[c.Member[i]], similarity[i])
	}
	for _, similarities := range members {
		c.reach = append(c.reach, append(similarities, 2)[len(similarities)/2]) // an empty cluster reaches nothing
	}
	return c
}

// K is the number of clusters.
func (c Clustering) K() int { return len(c.centres) }

// Place returns the cluster nearest any vector, and whether the vector is as near its centre as half its members are.
func (c Clustering) Place(vector []float32) (cluster int, within bool) {
	cluster, similarity := nearest(c.centres, vector)
	const rounding = 1e-3
	return cluster, similarity >= c.reach[cluster]-rounding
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

func sums(vectors [][]float32, cluster []int, k int) [][]float32 {
	centres := make([][]float32, k)
	for c := range centres {
		centres[c] = make([]float32, len(vectors[0]))
	}
	for i, vector := range vectors {
		for d, x := range vector {
			centres[cluster[i]][d] += x
		}
	}
	return centres
}

func means(vectors [][]float32, cluster []int, k int) [][]float32 {
	centres := sums(vectors, cluster, k)
	for _, centre := range centres {
		length := max(1e-12, float32(math.Sqrt(float64(Dot(centre, centre)))))
		for d := range centre {
			centre[d] /= length
		}
	}
	return centres
}

// Dot is the cosine similarity of two unit vectors. It keeps four sums so that the additions need not wait for each other.
func Dot(a, b []float32) float32 {
	var s0, s1, s2, s3 float32
	i := 0
	for ; i+8 <= len(a); i += 8 {
		x, y := a[i:i+8:i+8], b[i:i+8:i+8]
		s0 += x[0]*y[0] + x[4]*y[4]
		s1 += x[1]*y[1] + x[5]*y[5]
		s2 += x[2]*y[2] + x[6]*y[6]
		s3 += x[3]*y[3] + x[7]*y[7]
	}
	for ; i < len(a); i++ {
		s0 += a[i] * b[i]
	}
	return s0 + s1 + s2 + s3
}
