package document

import (
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/idiolect/idiolect/internal/text/scan"
)

// narrowestWrap is in columns. Shorter lines that start with a capital are verse or a list.
const narrowestWrap = 55

// plainText takes the runs of lines between blank ones. A very long run comes in parts.
func plainText(p *pass, in io.Reader) error {
	const mostLines = 1000
	var block []string
	for line, err := range scan.Lines(in, 0) {
		if err != nil {
			return err
		}
		if block = append(block, line.Raw); strings.TrimSpace(line.Raw) == "" || len(block) == mostLines {
			p.block(block)
			block = nil
		}
	}
	p.block(block)
	return nil
}

func (p *pass) block(raw []string) {
	before, g, after := trimmed(raw)
	margin := 0
	for _, l := range g.lines {
		margin = max(margin, width(l.text))
	}
	for i := 1; i < len(g.lines); i++ {
		first, _ := utf8.DecodeRuneInString(g.lines[i].text)
		word, _, _ := strings.Cut(g.lines[i].text, " ")
		full := 10*(width(g.lines[i-1].text)+1+width(word)) > 9*margin
		g.lines[i].hard = !full && !unicode.IsLower(first) || margin < narrowestWrap && unicode.IsUpper(first)
	}
	// Lines that stand alone are passages of their own, so that a long list of them is not one.
	for len(g.lines) > 1 && !slices.ContainsFunc(g.lines[1:], func(l line) bool { return !l.hard }) {
		p.paragraph(before, paragraph{lines: g.lines[:1]}, "")
		g.lines = g.lines[1:]
		before, g.lines[0].gap = g.lines[0].gap, ""
	}
	p.paragraph(before, g, after)
}
