package corpus

import (
	"bytes"
	"io"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/idiolect/idiolect/internal/text/scan"
	"github.com/idiolect/idiolect/internal/text/voices"
)

const (
	headingTags = "h1 h2 h3 h4 h5 h6"
	hiddenTags  = "title script style template noscript nav header footer aside figcaption pre svg math button select textarea rt rp"
	blockTags   = "p div li ul ol dl dt dd tr td th table caption blockquote section article main body hr address figure form details summary"
	// These need no end tag.
	openEndedTags = "p li dt dd tr td th"

	hiddenClasses = "pg-boilerplate pagenum pagebreak noteref fnanchor footnote footnotes endnote endnotes toc " +
		"doc-pagebreak doc-noteref doc-footnote doc-endnote doc-endnotes doc-toc"
)

// longestMark of a footnote is in bytes.
const longestMark = 16

// page is the state of an HTML document between tokens.
type page struct {
	markedBlock
	title  []byte // of the heading that is being passed over
	broken bool   // whether <br> came last: a second ends the paragraph
	// raised and linked are where in the line an open <sup>, and an open link to an anchor, started. Either may be a footnote's mark.
	raised, linked int
}

func (r *reading) html(source io.Reader) error {
	p := &page{markedBlock: markedBlock{paragraph: paragraph{reading: r, marked: true}}}
	return scan.HTML(source, hides, func(m scan.Markup) error {
		switch {
		case m.Type == html.ErrorToken:
			p.end()
		case scan.Among(m.Hidden, headingTags):
			p.inHeading(m)
		case m.Hidden != "":
		case m.Type == html.TextToken:
			p.words(m.Number, m.Data)
		default:
			p.tag(m)
		}
		return r.failed
	})
}

func (p *page) inHeading(m scan.Markup) {
	p.end()
	if m.Type == html.TextToken && len(p.title) < longestTitle {
		p.title = append(p.title, m.Data...)
	} else if m.Last {
		p.heading(m.Number, string(p.title))
		p.title = nil
	}
}

func (p *page) words(line int, text string) {
	p.broken = p.broken && blank(text)
	for part := range strings.Lines(strings.ReplaceAll(text, "\u00a0", " ")) {
		bare, broken := strings.CutSuffix(part, "\n")
		if p.write(line, bare); broken && p.Layout == LayoutLines { // where only <br> ends a line
			p.write(line, " ")
		} else if broken || p.run.Len() > 16*sampleBytes {
			p.raised, p.linked = 0, 0
			p.breakLine()
		}
		line++
	}
}

func (p *page) tag(token scan.Markup) {
	switch name, opens := token.Tag(), token.Type == html.StartTagToken; {
	case name == "sup" && opens:
		p.raised = p.run.Len()
	case name == "a" && opens && slices.ContainsFunc(token.Attr, func(a html.Attribute) bool { return a.Key == "href" && strings.Contains(a.Val, "#") }):
		p.linked = p.run.Len()
	case name == "sup":
		p.dropMark(&p.raised, false)
	case name == "a":
		p.dropMark(&p.linked, true)
	case name == "br" && !p.broken:
		p.broken = true
		p.breakLine()
	case name == "br" || scan.Among(name, blockTags):
		p.end()
	}
}

// dropMark takes back what an element has added to the line, if that marks a footnote. A linked number after a space is part of the sentence.
func (p *page) dropMark(start *int, link bool) {
	line, at := p.run.Bytes(), *start
	if *start = 0; at == 0 || at > len(line) || len(line)-at > longestMark {
		return
	}
	before, mark := string(line[max(0, at-longestMark):at]), string(line[at:])
	if link && (p.raised > 0 || !strings.HasSuffix(before, " ") || strings.HasPrefix(mark, "[")) && voices.Footnote("", mark) || !link && voices.Footnote(before, mark) {
		p.run.Truncate(len(bytes.TrimRight(line[:at], " ")))
	}
}

func hides(m scan.Markup) bool {
	marked := m.Has("class epub:type role", hiddenClasses) || slices.ContainsFunc(m.Attr, func(a html.Attribute) bool { return a.Key == "hidden" })
	return scan.Among(m.Data, headingTags+" "+hiddenTags) || marked && !scan.Among(m.Data, openEndedTags)
}
