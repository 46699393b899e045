package report

import (
	"regexp"
	"strings"

	"github.com/idiolect/idiolect/internal/metrics"
	"github.com/idiolect/idiolect/internal/prose"
)

// word is a part of a diff, with the space before it.
type word struct {
	Text           string
	Removed, Added bool
}

// piece is a Chinese character, a word or a mark.
var piece = regexp.MustCompile(`\s*(?:\p{Han}|(?:[^\P{L}\p{Han}]|[\pN\pM'’])+|\S)`)

// diff shows what an output kept of its input, took out and put in.
func diff(input, output string) (words []word) {
	before, after := piece.FindAllString(" "+prose.Tidy(input), -1), piece.FindAllString(" "+prose.Tidy(output), -1)
	a, b := prose.Each(before, strings.TrimSpace), prose.Each(after, strings.TrimSpace)
	common := metrics.Subsequences(a, b)
	for i, j := 0, 0; i < len(a) || j < len(b); {
		var next word
		switch {
		case i < len(a) && j < len(b) && a[i] == b[j]:
			next, i, j = word{Text: after[j]}, i+1, j+1
		case j == len(b) || i < len(a) && common[i+1][j] >= common[i][j+1]:
			next, i = word{Text: before[i], Removed: true}, i+1
		default:
			next, j = word{Text: after[j], Added: true}, j+1
		}
		if last := len(words) - 1; last >= 0 && words[last].Removed == next.Removed && words[last].Added == next.Added {
			words[last].Text += next.Text
		} else {
			words = append(words, next)
		}
	}
	return words
}
