package worddiff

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
func Common(a, b []string) int { return subsequences(a, b)[0][0] }

// subsequences gives, at [i][j], the length of the longest subsequence that a[i:] and b[j:] have in common.
func subsequences(a, b []string) [][]int {
	table := make([][]int, len(a)+1)
	table[len(a)] = make([]int, len(b)+1)
	for i := len(a) - 1; i >= 0; i-- {
		table[i] = make([]int, len(b)+1)
		for j := len(b) - 1; j >= 0; j-- {
			if table[i][j] = max(table[i+1][j], table[i][j+1]); a[i] == b[j] {
				table[i][j] = table[i+1][j+1] + 1
			}
		}
	}
	return table
}
