package restyle

import (
	"regexp"
	"slices"

	"github.com/idiolect/idiolect/internal/text/segment"
	"github.com/idiolect/idiolect/internal/text/spans"
)

var lineBreak = regexp.MustCompile(`[\n\r\v\f\x{85}\x{2028}\x{2029}]`)

// piece is a part of a text, with its protected spans.
type piece struct {
	text  string
	spans []spans.Span
}

// split divides text into lines, and those into sentences, never within a span. The pieces keep their white space, so that they add
// up to the text. A sentence is not divided further: a student would open and close each part as if it were a whole one.
func split(text string, found []spans.Span) (pieces []piece) {
	shadow, lines := spans.Shadow(text, found), []int{len(text)}
	for _, match := range lineBreak.FindAllStringIndex(shadow, -1) {
		lines = append(lines, match[1])
	}
	for _, span := range found {
		if span.Kind == spans.Break {
			lines = append(lines, span.Start, span.End)
		}
	}
	slices.Sort(lines)
	from := 0
	for _, to := range lines {
		line := from
		for _, end := range segment.Ends(shadow[line:to]) {
			if end += line; end > from && !spans.Inside(found, end) {
				pieces, from = append(pieces, piece{text[from:end], spans.Within(found, from, end)}), end
			}
		}
	}
	return pieces
}
