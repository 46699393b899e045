package mining

import (
	"math"
	"slices"
)

// moversDistance is the least mean Euclidean distance over which one text's vectors, of equal weights, can be moved onto another's.
func moversDistance(from, to [][]float32) float64 {
	if len(from) == 0 || len(to) == 0 {
		return math.Inf(1)
	}
	cost := make([][]float64, len(from))
	for i, a := range from {
		for _, b := range to {
			var squares float64
			for d := range a {
				squares += float64(a[d]-b[d]) * float64(a[d]-b[d])
			}
			cost[i] = append(cost[i], math.Sqrt(squares))
		}
	}
	return transport(cost)
}

// transport solves the problem exactly, by successive shortest paths. Each of the n rows supplies m units,
// and each of the m columns takes n, so that every flow is a whole number.
func transport(cost [][]float64) (mean float64) {
	n, m := len(cost), len(cost[0])
	supply, demand, flow := slices.Repeat([]int{m}, n), slices.Repeat([]int{n}, m), make([]int, n*m)
	for left := n * m; left > 0; {
		toColumn, viaRow, viaColumn := cheapestPaths(cost, supply, flow)
		end := -1
		for j := range m {
			if demand[j] > 0 && (end < 0 || toColumn[j] < toColumn[end]) {
				end = j
			}
		}
		units, start := demand[end], viaRow[end]
		for ; viaColumn[start] >= 0; start = viaRow[viaColumn[start]] {
			units = min(units, flow[start*m+viaColumn[start]])
		}
		units = min(units, supply[start])
		for j := end; j >= 0; {
			i := viaRow[j]
			flow[i*m+j] += units
			if j = viaColumn[i]; j >= 0 {
				flow[i*m+j] -= units
			}
		}
		supply[start], demand[end], left = supply[start]-units, demand[end]-units, left-units
		mean += float64(units) * toColumn[end] / float64(n*m)
	}
	return mean
}

// cheapestPaths is Bellman-Ford from the rows that have supply left. A path may send back what has flowed.
// It returns the cost to each column, the row before each column, and the column before each row, or -1.
func cheapestPaths(cost [][]float64, supply, flow []int) (toColumn []float64, viaRow, viaColumn []int) {
	const rounding = 1e-9 // without it, a cycle of no cost could seem to gain for ever
	n, m := len(cost), len(cost[0])
	toRow, toColumn := make([]float64, n), slices.Repeat([]float64{math.Inf(1)}, m)
	viaRow, viaColumn = make([]int, m), slices.Repeat([]int{-1}, n)
	for i := range toRow {
		if supply[i] == 0 {
			toRow[i] = math.Inf(1)
		}
	}
	for changed := true; changed; {
		changed = false
		for i := range n {
			for j, c := range cost[i] {
				if toRow[i]+c < toColumn[j]-rounding {
					toColumn[j], viaRow[j], changed = toRow[i]+c, i, true
				} else if flow[i*m+j] > 0 && toColumn[j]-c < toRow[i]-rounding {
					toRow[i], viaColumn[i], changed = toColumn[j]-c, j, true
				}
			}
		}
	}
	return toColumn, viaRow, viaColumn
}
