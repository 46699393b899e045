package worddiff

import "slices"

// Gap is where two lists of words differ: a[From:To] stands against b[Start:End].
type Gap struct{ From, To, Start, End int }

// Gaps lists, in order, what lies outside the longest subsequence that two lists have in common.
func Gaps(a, b []string) (all []Gap) {
	common, g := subsequences(a, b), Gap{}
	for g.To <= len(a) {
		switch i, j := g.To, g.End; {
		case i == len(a) && j == len(b), i < len(a) && j < len(b) && a[i] == b[j]:
			if g.From < i || g.Start < j {
				all = append(all, g)
			}
			g = Gap{i + 1, i + 1, j + 1, j + 1}
		case j == len(b) || i < len(a) && common[i+1][j] >= common[i][j+1]:
			g.To++
		default:
			g.End++
		}
	}
	return all
}

// Common is the length of that subsequence.
func Common(a, b []string) int { return int(subsequences(a, b)[0][0]) }

// subsequences gives, at [i][j], the length of the longest subsequence that a[i:] and b[j:] have in common.
func subsequences(a, b []string) [][]float64 {
	return scores(a, b, func(x, y string) float64 {
		if x == y {
			return 1
		}
		return 0
	})
}

// Align gives each of a the place in b of its partner, or -1, so that the pairs are most alike. Both keep their order.
func Align[A, B any](a []A, b []B, likeness func(A, B) float64) []int {
	best, partners := scores(a, b, likeness), slices.Repeat([]int{-1}, len(a))
	for i, j := 0, 0; i < len(a) && j < len(b); {
		switch best[i][j] {
		case best[i][j+1]: // in a tie, what b adds comes first, as an opening "Well," does
			j++
		case best[i+1][j]:
			i++
		default:
			partners[i], i, j = j, i+1, j+1
		}
	}
	return partners
}

// scores gives, at [i][j], the most likeness that pairs of a[i:] and b[j:] add up to.
func scores[A, B any](a []A, b []B, likeness func(A, B) float64) [][]float64 {
	best := make([][]float64, len(a)+1)
	best[len(a)] = make([]float64, len(b)+1)
	for i, x := range slices.Backward(a) {
		best[i] = make([]float64, len(b)+1)
		for j, y := range slices.Backward(b) {
			best[i][j] = max(best[i+1][j], best[i][j+1], best[i+1][j+1]+likeness(x, y))
		}
	}
	return best
}
