package onnx

import (
	"regexp"
	"slices"

	"github.com/idiolect/idiolect/internal/text/segment"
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

// split divides text into lines, then sentences, then as far as needed for each piece to fit. The pieces
// keep their white space, so that they add up to the text. One with no place to split may still not fit.
func split(text string, fits func(string) bool) []string {
	var pieces []string
	for _, line := range cutAt(text, matchEnds(lineBreak, text)) {
		for _, sentence := range cutAt(line, segment.Ends(line)) {
			pieces = bisect(pieces, sentence, fits)
		}
	}
	return pieces
}

// bisect appends text to pieces, halved at its best breaks until every part fits.
func bisect(pieces []string, text string, fits func(string) bool) []string {
	if fits(text) {
		return append(pieces, text)
	}
	// A break near either end would leave a fragment with too little context, so it is a last resort.
	for _, margin := range []int{len(text) / 6, 0} {
		for _, pattern := range weakBreaks {
			cuts := slices.DeleteFunc(matchEnds(pattern, text), func(at int) bool {
				return at <= margin || at >= len(text)-margin
			})
			if len(cuts) == 0 {
				continue
			}
			offCentre := func(at int) int { return max(at, len(text)-at) }
			at := slices.MinFunc(cuts, func(a, b int) int { return offCentre(a) - offCentre(b) })
			return bisect(bisect(pieces, text[:at], fits), text[at:], fits)
		}
	}
	return append(pieces, text)
}

func matchEnds(pattern *regexp.Regexp, text string) []int {
	var ends []int
	for _, match := range pattern.FindAllStringIndex(text, -1) {
		ends = append(ends, match[1])
	}
	return ends
}

// cutAt returns the non-empty parts of text between increasing offsets.
func cutAt(text string, offsets []int) []string {
	var parts []string
	start := 0
	for _, end := range append(offsets, len(text)) {
		if end > start {
			parts = append(parts, text[start:end])
		}
		start = end
	}
	return parts
}
