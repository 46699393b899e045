package restyle

import (
	"regexp"
	"slices"

	"github.com/idiolect/idiolect/internal/text/segment"
	"github.com/idiolect/idiolect/internal/text/spans"
)

const closers = `["'”’»)\]」』）]*`

var (
	lineBreak = regexp.MustCompile(`[\n\r\v\f\x{85}\x{2028}\x{2029}]`)

	// weakBreaks are the places to split a sentence that is too long, best first.
	weakBreaks = []*regexp.Regexp{
		regexp.MustCompile(`[.!?…;:]` + closers + `\s|[；：]`),
		regexp.MustCompile(`,` + closers + `\s|\s-+\s|[—，、]`),
		regexp.MustCompile(`[\s\p{Zs}]+`),
		regexp.MustCompile(`[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]\p{M}*`),
	}
)

// piece is a part of a text, with its protected spans.
type piece struct {
	text  string
	spans []spans.Span
}

// splitter looks for places to cut in a text's shadow, so that it finds none within a span.
type splitter struct {
	piece
	shadow string
	fits   func(piece) bool
	pieces []piece
}

// split divides text into lines, then sentences, then as far as needed for each piece to fit. The pieces
// keep their white space, so that they add up to the text. One with no place to split may still not fit.
func split(text string, found []spans.Span, fits func(piece) bool) []piece {
	s := splitter{piece: piece{text, found}, shadow: spans.Shadow(text, found), fits: fits}
	lines := append(matchEnds(lineBreak, s.shadow), len(text))
	for _, span := range found {
		if span.Kind == spans.Break {
			lines = append(lines, span.Start, span.End)
		}
	}
	slices.Sort(lines)
	from := 0
	for _, to := range lines {
		line := from
		for _, end := range segment.Ends(s.shadow[line:to]) {
			if end += line; end > from && !spans.Inside(found, end) {
				s.bisect(from, end)
				from = end
			}
		}
	}
	return s.pieces
}

// bisect adds a range to the pieces, halved at its best breaks until every part fits.
func (s *splitter) bisect(from, to int) {
	whole, size := piece{s.text[from:to], spans.Within(s.spans, from, to)}, to-from
	if !s.fits(whole) {
		// A break near either end would leave a fragment with too little context, so it is a last resort.
		for _, margin := range []int{size / 6, 0} {
			for _, pattern := range weakBreaks {
				cuts := slices.DeleteFunc(matchEnds(pattern, s.shadow[from:to]), func(at int) bool { return at <= margin || at >= size-margin })
				if len(cuts) == 0 {
					continue
				}
				offCentre := func(at int) int { return max(at, size-at) }
				at := from + slices.MinFunc(cuts, func(a, b int) int { return offCentre(a) - offCentre(b) })
				s.bisect(from, at)
				s.bisect(at, to)
				return
			}
		}
	}
	s.pieces = append(s.pieces, whole)
}

func matchEnds(pattern *regexp.Regexp, text string) []int {
	var ends []int
	for _, match := range pattern.FindAllStringIndex(text, -1) {
		ends = append(ends, match[1])
	}
	return ends
}
