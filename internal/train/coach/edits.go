package coach

import (
	"slices"

	"github.com/idiolect/idiolect/internal/eval/metrics"
	"github.com/idiolect/idiolect/internal/text/prose"
)

// longestEdit is in words on either side. In a longer one, there is no telling which word took the place of which.
const longestEdit = 3

// edit is a run of words in place of another. Words that have only moved are in neither.
type edit struct{ removed, added []string }

func edits(source, rewrite string) (all []edit) {
	a, b := prose.Words(source), prose.Words(rewrite)
	lost, gained := prose.Gained(rewrite, source), prose.Gained(source, rewrite)
	for _, g := range metrics.Gaps(a, b) {
		all = append(all, edit{among(lost, a[g.From:g.To]), among(gained, b[g.Start:g.End])})
	}
	return all
}

func among(kept, words []string) []string {
	return slices.DeleteFunc(slices.Clone(words), func(word string) bool { return !slices.Contains(kept, word) })
}
