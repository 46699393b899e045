package document

import (
	"io"
	"strings"

	"golang.org/x/net/html"

	"github.com/idiolect/idiolect/internal/text/scan"
	"github.com/idiolect/idiolect/internal/text/spans"
)

const (
	// inlineTags stay within a sentence. Any other ends one.
	inlineTags = "a abbr b bdi bdo big br cite code data del dfn em font i img ins kbd mark q s samp small span strike strong sub sup time tt u var wbr"
	// Beside the elements that the protected spans know, these hold no prose, or somebody else's.
	hiddenTags = "blockquote q textarea template noscript iframe noembed noframes xmp plaintext ruby select"
)

// page gathers text and inline tags into runs, whose tags are then protected spans.
func page(p *pass, in io.Reader) error {
	var run, aside strings.Builder // the second is an inline element that is passed over
	end := func() {
		before, g, after := trimmed(cutLines(run.String()))
		g.fits = func(old, now string) bool { return sameCounts(old, now, "<", "&") }
		p.paragraph(before, g, after)
		run.Reset()
	}
	endAside := func() {
		if found := (spans.Finder{}).Find(aside.String()); len(found) == 1 && found[0].End == aside.Len() {
			run.WriteString(aside.String())
		} else if aside.Len() > 0 { // it is too long, or not closed, to be a span of its sentence
			end()
			p.keep(aside.String())
		}
		aside.Reset()
	}
	hides := func(m scan.Markup) bool { return spans.Verbatim(m.Raw) || scan.Among(m.Data, hiddenTags) }
	return scan.HTML(in, hides, func(m scan.Markup) error {
		switch {
		case scan.Among(m.Hidden, inlineTags):
			if aside.WriteString(m.Raw); m.Last {
				endAside()
			}
		case m.Hidden == "" && (m.Type == html.TextToken || scan.Among(m.Tag(), inlineTags)):
			run.WriteString(m.Raw)
		default:
			endAside()
			end()
			p.keep(m.Raw)
		}
		return nil
	})
}
