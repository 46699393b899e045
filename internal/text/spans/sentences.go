package spans

import (
	"regexp"
	"slices"

	"github.com/idiolect/idiolect/internal/text/segment"
)

var lineBreak = regexp.MustCompile(`[\n\r\v\f\x{85}\x{2028}\x{2029}]`)

// Sentences divides text into lines, and those into sentences, never within one of its spans. The pieces keep their white space, so that they add
// up to the text. A sentence is not divided further: a student would open and close each part as if it were a whole one.
func Sentences(text string, found []Span) (pieces []string) {
	shadow, lines := Shadow(text, found), []int{len(text)}
	for _, match := range lineBreak.FindAllStringIndex(shadow, -1) {
		lines = append(lines, match[1])
	}
	for _, span := range found {
		if span.Kind == Break {
			lines = append(lines, span.Start, span.End)
		}
	}
	slices.Sort(lines)
	from := 0
	for _, to := range lines {
		line := from
		for _, end := range segment.Ends(shadow[line:to]) {
			if end += line; end > from && !Inside(found, end) {
				pieces, from = append(pieces, text[from:end]), end
			}
		}
	}
	return pieces
}
