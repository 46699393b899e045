// Package worddiff compares a sentence with its rewrite.
package worddiff

import (
	"regexp"
	"strings"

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
	for _, g := range Gaps(prose.Each(before, strings.TrimSpace), prose.Each(after, strings.TrimSpace)) {
		add(after[done:g.Start], Word{})
		add(before[g.From:g.To], Word{Removed: true})
		add(after[g.Start:g.End], Word{Added: true})
		done = g.End
	}
	add(after[done:], Word{})
	return words
}

// Edits are the ranges of bytes, of whole words, by which two texts differ.
func Edits(input, output string) []Gap {
	cut := func(text string) (pieces []string, starts []int) {
		starts = []int{0}
		for _, p := range append(piece.FindAllString(text, -1), text[len(strings.TrimRight(text, " \t\r\n\f")):]) {
			pieces, starts = append(pieces, p), append(starts, starts[len(pieces)]+len(p))
		}
		return pieces, starts
	}
	before, from := cut(input)
	after, start := cut(output)
	gaps := Gaps(before, after)
	for i, g := range gaps {
		g = Gap{from[g.From], from[g.To], start[g.Start], start[g.End]}
		if g.From < g.To && g.Start < g.End && input[g.From] == ' ' && output[g.Start] == ' ' {
			g.From, g.Start = g.From+1, g.Start+1
		}
		gaps[i] = g
	}
	return gaps
}
