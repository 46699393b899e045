package corpus

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/internal/text/segment"
)

// The layouts of plain text.
const (
	LayoutLines      = "lines"      // a sentence or a verse on each line
	LayoutProse      = "prose"      // hard-wrapped, with blank lines between paragraphs
	LayoutParagraphs = "paragraphs" // a paragraph on each line
)

// Layouts lists the values of Options.Layout.
var Layouts = []string{LayoutLines, LayoutProse, LayoutParagraphs}

// widestWrap is in columns.
const widestWrap = 140

func guessLayout(sample []byte) string {
	var lines []string
	_ = Lines(bytes.NewReader(sample), func(_ int, line string) error { // a sample is short enough
		lines = append(lines, strings.TrimSpace(line))
		return nil
	})
	var widths []int
	var sentences, size, inParagraphs int
	for _, line := range lines {
		if line == "" {
			continue
		}
		n := len(segment.Ends(line))
		if widths, size, sentences = append(widths, width(line)), size+len(line), sentences+n-1; n > 1 {
			inParagraphs += len(line)
		}
		if segment.Finished(line) {
			sentences++
		}
	}
	if len(widths) == 0 {
		return LayoutLines
	}
	slices.Sort(widths)
	margin := widths[len(widths)*9/10]
	var joins, wraps int
	for i := 1; i < len(lines); i++ {
		if lines[i-1] != "" && lines[i] != "" {
			if joins++; wrapped(lines[i-1], lines[i], margin) {
				wraps++
			}
		}
	}
	switch {
	case margin <= widestWrap && 8*sentences >= len(widths) && 100*wraps > 35*joins:
		return LayoutProse
	case 10*inParagraphs >= 6*size, inParagraphs > 0 && 10*joins < len(widths):
		return LayoutParagraphs
	}
	return LayoutLines
}

// wrapped reports a line that ran out of room in the middle of a sentence. Verse starts with a capital, or stops short.
func wrapped(line, next string, margin int) bool {
	last, _ := utf8.DecodeLastRuneInString(line)
	first, _ := utf8.DecodeRuneInString(next)
	if unicode.Is(unicode.Han, last) {
		return prose.Wide(first) && 10*width(line) >= 9*margin
	}
	word, _, _ := strings.Cut(next, " ")
	return unicode.IsLower(first) && !segment.Finished(line) && 10*(width(line)+1+width(word)) > 6*margin
}

func width(text string) (columns int) {
	for _, r := range text {
		if columns++; prose.Wide(r) {
			columns++
		}
	}
	return columns
}
