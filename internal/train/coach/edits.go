package coach

import (
	"slices"

	"github.com/idiolect/idiolect/internal/eval/metrics"
	"github.com/idiolect/idiolect/internal/text/prose"
)

// longestEdit is in words on either side. In a longer one, there is no telling which word took the place of which.
const longestEdit = 3

// gap is where two lists of words differ: a[from:to] stands against b[start:end].
type gap struct{ from, to, start, end int }

func gaps(a, b []string) (all []gap) {
	common, g := metrics.Subsequences(a, b), gap{}
	for g.to <= len(a) {
		switch i, j := g.to, g.end; {
		case i == len(a) && j == len(b), i < len(a) && j < len(b) && a[i] == b[j]:
			if g.from < i || g.start < j {
				all = append(all, g)
			}
			g = gap{i + 1, i + 1, j + 1, j + 1}
		case j == len(b) || i < len(a) && common[i+1][j] >= common[i][j+1]:
			g.to++
		default:
			g.end++
		}
	}
	return all
}

// edit is a run of words in place of another. Words that have only moved are in neither.
type edit struct{ removed, added []string }

func edits(source, rewrite string) (all []edit) {
	a, b := prose.Words(source), prose.Words(rewrite)
	lost, gained := prose.Gained(rewrite, source), prose.Gained(source, rewrite)
	for _, g := range gaps(a, b) {
		all = append(all, edit{among(lost, a[g.from:g.to]), among(gained, b[g.start:g.end])})
	}
	return all
}

func among(kept, words []string) []string {
	return slices.DeleteFunc(slices.Clone(words), func(word string) bool { return !slices.Contains(kept, word) })
}
