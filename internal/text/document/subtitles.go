package document

import (
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/idiolect/idiolect/internal/text/scan"
)

var (
	// dialogueDash starts another speaker's line, after any tags.
	dialogueDash = regexp.MustCompile(`^(?:\s|<[^<>]*>|\{[^{}]*\})*[-–—][ \t]*`)
	closingTags  = regexp.MustCompile(`(?:</\w+>)*\s*$`)
)

func subtitles(p *pass, in io.Reader) error {
	return scan.Cues(in, p.keep, func(cue scan.Cue) {
		for lines := cue.Lines; len(lines) > 0; {
			n := 1
			for n < len(lines) && !dialogueDash.MatchString(lines[n]) {
				n++
			}
			dash, tags := dialogueDash.FindString(lines[0]), ""
			if lines[0] = lines[0][len(dash):]; strings.Contains(dash, "<") {
				tags = closingTags.FindString(lines[n-1])
				lines[n-1] = strings.TrimSuffix(lines[n-1], tags)
			}
			before, g, after := trimmed(lines[:n])
			g.sameLines, g.fits = true, func(old, now string) bool { return sameCounts(old, now, "-->", "<", "&") }
			p.paragraph(dash+before, g, after+tags)
			lines = lines[n:]
		}
	})
}

func sameCounts(old, now string, marks ...string) bool {
	return !slices.ContainsFunc(marks, func(mark string) bool { return strings.Count(old, mark) != strings.Count(now, mark) })
}
