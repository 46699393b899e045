package document

import (
	"io"
	"slices"
	"strings"

	"github.com/idiolect/idiolect/internal/text/scan"
)

func subtitles(p *pass, in io.Reader) error {
	return scan.Cues(in, p.keep, func(cue scan.Cue) error {
		before, g, after := trimmed(cue.Lines)
		for i := range g.lines {
			g.lines[i].hard = strings.IndexAny(g.lines[i].text, "-–—") == 0 // another speaker
		}
		g.sameLines, g.fits = true, func(old, now string) bool { return sameCounts(old, now, "-->", "<", "&") }
		p.paragraph(before, g, after)
		return nil
	})
}

func sameCounts(old, now string, marks ...string) bool {
	return !slices.ContainsFunc(marks, func(mark string) bool { return strings.Count(old, mark) != strings.Count(now, mark) })
}
