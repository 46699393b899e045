package corpus

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/idiolect/idiolect/internal/text/hyphens"
	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/internal/text/segment"
	"github.com/idiolect/idiolect/schemas"
)

// longRecord is the characters beyond which a line or a cell is taken for a paragraph.
const longRecord = 500

// paragraph joins lines, and passes on their sentences.
type paragraph struct {
	*reading
	marked bool // whether headings have markup of their own, so that nothing else is taken for one

	text   []byte
	starts []start
	begun  bool // whether its first sentences have gone ahead
}

type start struct{ offset, line int }

func (p *paragraph) add(number int, line string) {
	if line = strings.TrimSpace(line); line == "" {
		return
	}
	if tail := string(p.text[max(0, len(p.text)-longestTitle):]); p.usage != nil && hyphens.Ends(tail, line) && p.usage().Splits(tail, line) {
		p.text = p.text[:len(p.text)-1]
	} else {
		p.text = append(p.text, prose.Joint(tail, line)...)
	}
	p.starts, p.text = append(p.starts, start{len(p.text), number}), append(p.text, line...)
	if len(p.text) >= sampleBytes {
		p.flush(true)
	}
}

func (p *paragraph) end() {
	if len(p.text) > 0 {
		p.flush(false)
	}
}

// flush keeps the last sentence back if more may follow.
func (p *paragraph) flush(more bool) {
	text, starts, begun := string(p.text), p.starts, p.begun
	p.text, p.starts, p.begun = p.text[:0], nil, more
	ends := segment.Ends(text)
	switch line := starts[0].line; {
	case !begun && p.framing(text):
		p.problem(line, ErrNotProse)
		return
	case !begun && (numbered(text) || !p.marked && titled(text, len(starts), len(ends))):
		p.heading(line, text)
		return
	case p.aside || p.ended:
		p.problem(line, ErrNotProse)
		return
	}
	if p.opening && p.gutenberg {
		text = withoutDropCapital(text)
	}
	p.opening = false
	from := 0
	for i, end := range ends {
		for len(starts) > 1 && starts[1].offset <= from {
			starts = starts[1:]
		}
		sentence := text[from:end]
		if from = end; more && i == len(ends)-1 && len(sentence) < sampleBytes/2 {
			p.text, p.starts = append(p.text, sentence...), []start{{0, starts[0].line}}
		} else if strings.ContainsFunc(sentence, unicode.IsLetter) || !utf8.ValidString(sentence) {
			if p.gutenberg {
				sentence = editorsBrackets.Replace(sentence)
			}
			p.sentence(starts[0].line, collapse(sentence))
		}
	}
}

func collapse(text string) string {
	if !strings.Contains(text, "  ") && !strings.Contains(text, "\u00a0") {
		return text
	}
	return strings.Join(strings.Fields(text), " ")
}

// record takes a line or a cell, which is one sentence unless it is long or a layout says otherwise.
func (r *reading) record(line int, text string) {
	if r.Layout == LayoutLines || r.Layout == "" && (len(text) <= longRecord || utf8.RuneCountInString(text) <= longRecord) {
		r.sentence(line, text)
		return
	}
	p := paragraph{reading: r, marked: true, begun: true}
	for part := range strings.Lines(text) {
		p.add(line, part)
		if blank(part) || r.Layout == LayoutParagraphs {
			p.end()
		}
	}
	p.end()
}

func (r *reading) sentence(line int, text string) {
	text = Cell(strings.ReplaceAll(text, string(prose.SoftHyphen), ""))
	row := Row{Place: Place{r.name, line}, Folder: r.folder, Voice: r.voice, Stylized: text, Problem: schemas.CheckText(text)}
	if r.kind.neutral {
		row.Neutral, row.Stylized = text, ""
	}
	r.emit(row)
}

var oneLine = strings.NewReplacer("\r\n", " ", "\t", " ", "\r", " ", "\n", " ", "\v", " ", "\f", " ", "\u0085", " ", "\u2028", " ", "\u2029", " ")

// Cell is a text as it comes back from a table: on one line, without space at its ends.
func Cell(text string) string {
	for i := range len(text) {
		if b := text[i]; b < ' ' || b == 0x85 || b == 0xa8 || b == 0xa9 { // the last bytes of those above
			return strings.TrimSpace(oneLine.Replace(text))
		}
	}
	return strings.TrimSpace(text)
}
