package document

import (
	"html"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/internal/text/segment"
	"github.com/idiolect/idiolect/internal/text/spans"
)

// line is one of a paragraph's.
type line struct {
	gap  string // what parts it from the one before: the line ending, with the white space and the marks around that
	text string
	hard bool // whether that break must stay where it is
}

// paragraph is lines whose sentences are restyled whole, and wrapped again at the same margin.
type paragraph struct {
	lines     []line
	indent    int                        // of the first line
	sameLines bool                       // whether to widen the margin rather than add a line
	fits      func(old, now string) bool // is given both with bare line feeds, if set
}

func width(text string) int { return uniseg.StringWidth(text[strings.LastIndexByte(text, '\n')+1:]) }

// trimmed makes a paragraph of lines that have their endings, and returns the white space before and after it.
func trimmed(raw []string) (before string, g paragraph, after string) {
	for _, whole := range raw {
		text := strings.TrimSpace(whole)
		lead, tail, _ := strings.Cut(whole, text)
		if after += lead; text != "" {
			g.lines, after = append(g.lines, line{gap: after, text: text}), ""
		}
		after += tail
	}
	if len(g.lines) > 0 {
		before, g.lines[0].gap = g.lines[0].gap, ""
	}
	g.indent = width(before)
	return before, g, after
}

func (p *pass) paragraph(before string, g paragraph, after string) {
	p.keep(before)
	g.harden()
	var raw, text strings.Builder
	for i, l := range g.lines {
		if raw.WriteString(l.gap + l.text); i > 0 && l.hard {
			text.WriteString("\n")
		} else if i > 0 {
			text.WriteString(prose.Joint(g.lines[i-1].text, l.text))
		}
		text.WriteString(l.text)
	}
	plain, escape := text.String(), strings.NewReplacer()
	if p.Format == "html" || p.Format == "markdown" {
		plain, escape = unescaped(plain)
	}
	p.one(raw.String(), plain, nil, func(rewrite string) (string, bool) { return g.write(escape.Replace(rewrite)) })
	p.keep(after)
}

var entity = regexp.MustCompile(`&#?\w+;`)

// unescaped spells out the entities of letters and typography, which would hide their words from the model, and gives the way back.
func unescaped(text string) (string, *strings.Replacer) {
	var back []string
	for _, name := range entity.FindAllString(text, 100) {
		character := html.UnescapeString(name)
		if r, size := utf8.DecodeRuneInString(character); size == len(character) && (size > 1 || r == '\'') && unicode.In(r, unicode.L, unicode.P) && !strings.Contains(text, character) {
			text, back = strings.ReplaceAll(text, name, character), append(back, character, name)
		}
	}
	return text, strings.NewReplacer(back...)
}

// harden fixes the breaks that no sentence runs across.
func (g paragraph) harden() {
	if len(g.lines) < 2 {
		return
	}
	var whole strings.Builder
	starts := make([]int, len(g.lines))
	for i, l := range g.lines {
		starts[i] = whole.Len()
		whole.WriteString(l.text + "\n")
	}
	text := whole.String()
	found := spans.Finder{}.Find(text)
	ends := segment.Ends(strings.ReplaceAll(spans.Shadow(text, found), "\n", " "))
	wordless := func(i int) bool {
		return !strings.ContainsFunc(spans.Prose(g.lines[i].text, spans.Within(found, starts[i], starts[i]+len(g.lines[i].text))), unicode.IsLetter)
	}
	for i := 1; i < len(g.lines); i++ {
		_, ended := slices.BinarySearch(ends, starts[i])
		own := spans.Within(found, starts[i], starts[i]+len(g.lines[i].text))
		marked := len(own) > 0 && own[0].Start == 0 && own[0].Kind == spans.Break
		if !spans.Inside(found, starts[i]) && (ended || marked || wordless(i-1) || wordless(i) && !segment.Finished(g.lines[i].text)) {
			g.lines[i].hard = true
		}
	}
}

func (g paragraph) write(rewrite string) (string, bool) {
	margin, soft := 0, ""
	var runs [][]line // between hard breaks
	for i, l := range g.lines {
		if i == 0 || l.hard {
			runs = append(runs, nil)
		} else if soft == "" {
			soft = l.gap
		}
		runs[len(runs)-1], margin = append(runs[len(runs)-1], l), max(margin, g.indentOf(l)+width(l.text))
	}
	texts := cutLines(rewrite)
	if len(texts) != len(runs) {
		return "", false
	}
	var lines []line
	for i, run := range runs {
		gap, text := soft, strings.TrimSuffix(texts[i], "\n")
		if len(run) > 1 {
			gap = run[1].gap
		}
		wrapped := g.wrap(line{gap: run[0].gap, text: text}, gap, margin)
		for wider := margin + 1; g.sameLines && len(wrapped) > len(run); wider++ {
			wrapped = g.wrap(line{gap: run[0].gap, text: text}, gap, wider)
		}
		if text == joined(run) {
			wrapped = run
		}
		lines = append(lines, wrapped...)
	}
	var raw strings.Builder
	for _, l := range lines {
		raw.WriteString(l.gap + l.text)
	}
	return raw.String(), g.fits == nil || g.fits(bare(g.lines), bare(lines))
}

func (g paragraph) indentOf(l line) int {
	if l.gap == "" {
		return g.indent
	}
	return width(l.gap)
}

// wrap breaks a line where Unicode allows it, but only at a space or between wide characters, and never in a span. An empty gap leaves it whole.
func (g paragraph) wrap(l line, gap string, margin int) (lines []line) {
	text, found := l.text, spans.Finder{}.Find(l.text)
	from, fitting := 0, 0
	for at, state := 0, -1; gap != "" && at < len(text); {
		var word string
		word, _, _, state = uniseg.FirstLineSegmentInString(text[at:], state)
		at += len(word)
		if at < len(text) && (spans.Inside(found, at) || !strings.HasSuffix(word, " ") && (prose.Joint(word, text[at:]) != "" || strings.TrimRight(word, "-—") != word)) {
			continue
		}
		if fitting > from && g.indentOf(l)+width(strings.TrimRight(text[from:at], " ")) > margin {
			l.text = strings.TrimRight(text[from:fitting], " ")
			lines, l, from = append(lines, l), line{gap: gap}, fitting
		}
		fitting = at
	}
	l.text = text[from:]
	return append(lines, l)
}

// cutLines cuts after each line feed that is outside the spans.
func cutLines(text string) (lines []string) {
	shadow := spans.Shadow(text, spans.Finder{}.Find(text))
	for _, l := range strings.SplitAfter(shadow, "\n") {
		lines, text = append(lines, text[:len(l)]), text[len(l):]
	}
	return lines
}

func joined(lines []line) (text string) {
	for _, l := range lines {
		text += prose.Joint(text, l.text) + l.text
	}
	return text
}

func bare(lines []line) string {
	var text strings.Builder
	for _, l := range lines {
		text.WriteString(l.text + "\n")
	}
	return text.String()
}
