package corpus

import (
	"bytes"
	"cmp"
	"io"
	"regexp"
	"strings"
	"sync"

	"github.com/idiolect/idiolect/internal/text/hyphens"
)

var (
	gutenbergStart = regexp.MustCompile(`(?im)^\*\*\* ?START OF TH(?:E|IS) PROJECT GUTENBERG[^\r\n]*|^\*END\*THE SMALL PRINT[^\r\n]*`)

	boldLine  = regexp.MustCompile(`^<(?:strong|b|h[1-6])>[^<]*</\w+>$`)
	tag       = regexp.MustCompile(`</?(?:strong|b|i|em|u|p|span|br ?/?)>`)
	italics   = regexp.MustCompile(`\b_([^_]+)_\b`)
	noteMarks = regexp.MustCompile(`([.!?,;:"”’])(?:\[\^?\d{1,3}\])+`)
	bookMark  = regexp.MustCompile(`_|\[\*?\d{1,3}\]`)
)

var layoutMeans = map[string]string{LayoutProse: "hard-wrapped prose", LayoutParagraphs: "a paragraph on each line"}

// plain reads text without a format.
func (r *reading) plain(text io.Reader, sample []byte) {
	inHeader := false
	if start := gutenbergStart.FindIndex(sample); start != nil {
		r.gutenberg, inHeader, sample = true, true, sample[start[1]:]
	}
	if r.layout == "" || r.skipped == 0 {
		if r.layout = cmp.Or(r.Layout, guessLayout(noteMarks.ReplaceAll(bytes.ToValidUTF8(sample, nil), []byte("$1")))); r.Layout == "" && r.layout != LayoutLines {
			r.note("read as %s; --layout overrules that", layoutMeans[r.layout])
		}
	}
	if start := string(sample); !r.gutenberg { // whose texts have their words whole
		r.usage = sync.OnceValue(func() *hyphens.Usage { return hyphens.In(start) })
	}
	p := paragraph{reading: r}
	for number, line := range r.lines(text) {
		if strings.HasPrefix(line, "\u3000") || strings.HasPrefix(line, "\t") || blank(line) { // an indent starts a paragraph
			p.end()
		}
		switch bare := strings.TrimSpace(line); {
		case inHeader:
			if inHeader = !gutenbergStart.MatchString(line); !inHeader {
				r.problem(number, ErrNotProse)
			}
		case bare == "":
		case r.Layout == LayoutLines: // where it is given, no line is left out
			r.record(number, bare)
		case bare[0] == '<' && boldLine.MatchString(bare):
			p.end()
			r.heading(number, bare)
		case r.layout == LayoutLines:
			r.line(number, r.withoutMarkup(bare))
		default:
			p.add(number, r.withoutMarkup(bare))
			if r.layout != LayoutProse {
				p.end()
			}
		}
	}
	p.end()
}

func (r *reading) withoutMarkup(line string) string {
	if strings.Contains(line, "<") {
		line = tag.ReplaceAllString(line, "")
	}
	if strings.Contains(line, "[") {
		line = noteMarks.ReplaceAllString(line, "$1")
	}
	if r.gutenberg && strings.ContainsAny(line, "_[") { // whose italics run over lines
		return bookMark.ReplaceAllString(line, "")
	} else if r.layout != LayoutLines && strings.Contains(line, "_") {
		return italics.ReplaceAllString(line, "$1")
	}
	return line
}

// line takes a line as it is, unless it is plainly no sentence.
func (r *reading) line(number int, text string) {
	if r.framing(text) || numbered(text) {
		r.problem(number, ErrNotProse)
	} else if !blank(text) {
		r.record(number, text)
	}
}
