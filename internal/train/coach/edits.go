package coach

import (
	"regexp"
	"slices"
	"strings"

	"github.com/idiolect/idiolect/internal/eval/metrics"
	"github.com/idiolect/idiolect/internal/text/prose"
)

// longestEdit is in words on either side. In a longer one, there is no telling which word took the place of which.
const longestEdit = 3

var (
	contractions = strings.NewReplacer("can't", "can not", "cannot", "can not", "won't", "will not", "shan't", "shall not", "ain't", "ain't",
		"let's", "let us", "n't ", " not ", "'m ", " am ", "'re ", " are ", "'ll ", " will ", "'ve ", " have ")
	pronounIs = regexp.MustCompile(`\b(it|he|she|that|there|here|what|who|where)'s\b`)
)

// spelt is a text's words, with its contractions spelt out. Else "hasn't" to "hath not" would be no case of "has" to "hath".
func spelt(text string) []string {
	words := strings.Join(prose.Words(prose.Plain(text)), " ") + " "
	return strings.Fields(pronounIs.ReplaceAllString(contractions.Replace(words), "$1 is"))
}

// edit is a run of words in place of another. Words that have only moved are in neither.
type edit struct{ removed, added []string }

func edits(a, b []string) (all []edit) {
	lost, gained := prose.Surplus(a, b), prose.Surplus(b, a)
	for _, g := range metrics.Gaps(a, b) {
		all = append(all, edit{among(lost, a[g.From:g.To]), among(gained, b[g.Start:g.End])})
	}
	return all
}

func among(kept, words []string) []string {
	return slices.DeleteFunc(slices.Clone(words), func(word string) bool { return !slices.Contains(kept, word) })
}
