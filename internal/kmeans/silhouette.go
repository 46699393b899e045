package kmeans

import "math"

// nearBest is how far under the best silhouette a smaller k may be, as a share of it. The coefficient
// keeps creeping up with k, and each cluster is a demonstration for someone to review.
const nearBest = 0.05

// Choose clusters for each k, in rising order, and returns the first clustering whose silhouette is near the best, with every k's.
func Choose(vectors [][]float32, ks []int) (Clustering, []float64) {
	clusterings, silhouettes, best := make([]Clustering, len(ks)), make([]float64, len(ks)), -1.0
	for i, k := range ks {
		clusterings[i] = Cluster(vectors, k)
		silhouettes[i] = clusterings[i].Silhouette(vectors)
		best = max(best, silhouettes[i])
	}
	for i, silhouette := range silhouettes {
		if silhouette >= best-nearBest*math.Abs(best) {
			return clusterings[i], silhouettes
		}
	}
	return Clustering{}, nil
}

// Silhouette is the mean silhouette coefficient by cosine distance. It is exact, and needs no pair of
// vectors: the mean similarity to a cluster's members is the similarity to their sum, over their number.
func (c Clustering) Silhouette(vectors [][]float32) float64 {
	if len(vectors) == 0 {
		return 0
	}
	sums, sizes := sums(vectors, c.Member, len(c.centres)), make([]float64, len(c.centres))
	for _, cluster := range c.Member {
		sizes[cluster]++
	}
	var total float64
	for i, vector := range vectors {
		within, beside := 0.0, math.Inf(1)
		for cluster, size := range sizes {
			similarity := float64(Dot(vector, sums[cluster]))
			if cluster == c.Member[i] {
				within = 1 - (similarity-1)/max(1, size-1)
			} else if size > 0 {
				beside = min(beside, 1-similarity/size)
			}
		}
		if sizes[c.Member[i]] > 1 && !math.IsInf(beside, 1) && max(within, beside) > 0 {
			total += (beside - within) / max(within, beside)
		}
	}
	return total / float64(len(vectors))
}
