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
	add := func(pieces []string, word Word) {
		if word.Text = strings.Join(pieces, ""); word.Text != "" {
			words = append(words, word)
		}
	}
	done := 0
	for _, g := range metrics.Gaps(prose.Each(before, strings.TrimSpace), prose.Each(after, strings.TrimSpace)) {
		add(after[done:g.Start], Word{})
		add(before[g.From:g.To], Word{Removed: true})
		add(after[g.Start:g.End], Word{Added: true})
		done = g.End
	}
	add(after[done:], Word{})
	return words
}
