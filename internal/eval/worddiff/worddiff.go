// Package worddiff compares a sentence with its rewrite.
package worddiff

import (
	"regexp"
	"strings"

	"github.com/idiolect/idiolect/internal/eval/metrics"
	"github.com/idiolect/idiolect/internal/text/prose"
)

// Word is a part of a diff, with the space before it.
type Word struct {
	Text    string `json:"text"`
	Removed bool   `json:"removed"`
	Added   bool   `json:"added"`
}

// piece is a Chinese character, a word or a mark.
var piece = regexp.MustCompile(`\s*(?:\p{Han}|(?:[^\P{L}\p{Han}]|[\pN\pM'’])+|\S)`)

// Of shows what an output kept of its input, took out and put in.
func Of(input, output string) (words []Word) {
	before, after := piece.FindAllString(" "+prose.Tidy(input), -1), piece.FindAllString(" "+prose.Tidy(output), -1)
	a, b := prose.Each(before, strings.TrimSpace), prose.Each(after, strings.TrimSpace)
	common := metrics.Subsequences(a, b)
	for i, j := 0, 0; i < len(a) || j < len(b); {
		var next Word
		switch {
		case i < len(a) && j < len(b) && a[i] == b[j]:
			next, i, j = Word{Text: after[j]}, i+1, j+1
		case j == len(b) || i < len(a) && common[i+1][j] >= common[i][j+1]:
			next, i = Word{Text: before[i], Removed: true}, i+1
		default:
			next, j = Word{Text: after[j], Added: true}, j+1
		}
		if last := len(words) - 1; last >= 0 && words[last].Removed == next.Removed && words[last].Added == next.Added {
			words[last].Text += next.Text
		} else {
			words = append(words, next)
		}
	}
	return words
}
