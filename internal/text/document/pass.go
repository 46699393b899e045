package document

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/idiolect/idiolect/internal/text/charset"
	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/internal/text/segment"
	"github.com/idiolect/idiolect/internal/text/speaker"
)

// A batch is large enough for the model to sort its sentences by length.
const batchPassages, batchBytes = 1024, 1 << 20

// part is some bytes of the file, and the prose in them.
type part struct {
	raw   string
	texts []string
	style *string
	// write gives the bytes with the rewrites in them, unless the format cannot hold those. It is called only if one has changed.
	write func(rewrites []string) (raw string, fits bool)
}

// pass gathers a file's parts into batches, and writes them out in order. After an error it reads no more.
type pass struct {
	Options
	Tally
	name    string
	decoded *charset.Text
	text    io.Reader
	out     io.Writer
	restyle Restyler
	ctx     context.Context
	swapped bool // whether lines end in a bare carriage return, which the formats see as a line feed

	parts       []part
	texts, size int
	undecided   int // the parts whose style is still to be read
	err         error
}

var swapEndings = strings.NewReplacer("\r", "\n", "\n", "\r")

func (p *pass) Read(into []byte) (int, error) {
	if p.err != nil {
		return 0, p.err
	}
	n, err := p.text.Read(into)
	if p.swapped {
		copy(into, swapEndings.Replace(string(into[:n])))
	}
	return n, err
}

func (p *pass) keep(raw string) { p.add(part{raw: raw}) }

// one adds a part that has a single text.
func (p *pass) one(raw, text string, style *string, write func(rewrite string) (string, bool)) {
	p.add(part{raw, []string{text}, style, func(rewrites []string) (string, bool) { return write(rewrites[0]) }})
}

func (p *pass) add(next part) {
	if !slices.ContainsFunc(next.texts, isProse) {
		next = part{raw: next.raw}
	}
	p.parts, p.texts, p.size = append(p.parts, next), p.texts+len(next.texts), p.size+len(next.raw)
	if p.undecided == 0 && (p.texts >= batchPassages || p.size >= batchBytes) {
		p.flush()
	}
}

// isProse passes over a lone word, which is likelier a key or a label.
func isProse(text string) bool {
	text = strings.TrimSpace(text)
	han := func(r rune) bool { return unicode.Is(unicode.Han, r) }
	return strings.ContainsFunc(text, unicode.IsLetter) &&
		(strings.ContainsFunc(text, unicode.IsSpace) || segment.Finished(text) || strings.ContainsFunc(text, han) && len(prose.Words(text)) > 3)
}

func (p *pass) flush() {
	parts := p.parts
	if p.parts, p.texts, p.size = nil, 0, 0; p.err != nil {
		return
	}
	whole := strings.Join(p.rewritten(parts, func(raw string) bool { _, held := p.decoded.Encode(raw); return held }), "")
	if p.swapped {
		whole = swapEndings.Replace(whole)
	}
	if raw, ok := p.decoded.Encode(whole); p.err != nil {
		return
	} else if ok {
		_, p.err = io.WriteString(p.out, raw)
	} else {
		p.err = fmt.Errorf("%s cannot be written back as %s: give its encoding, or convert it to UTF-8", p.name, p.decoded.Encoding)
	}
}

// rewritten gives each part's bytes, with the rewrites that its format and the file's encoding hold.
func (p *pass) rewritten(parts []part, holds func(raw string) bool) (raws []string) {
	var passages []Passage
	for _, part := range parts {
		for _, text := range part.texts {
			passages = append(passages, Passage{speaker.StyleOf(strings.TrimSpace(*cmp.Or(part.style, new("")))), text})
		}
	}
	var rewrites []string
	if len(passages) > 0 {
		if rewrites, p.err = p.restyle(passages); p.err != nil {
			return nil
		}
	}
	for _, part := range parts {
		raw, texts := p.written(part, rewrites[:len(part.texts)], holds)
		for i := 0; p.Written != nil && i < len(texts); i++ {
			p.Written(passages[i], texts[i])
		}
		raws, passages, rewrites = append(raws, raw), passages[len(texts):], rewrites[len(texts):]
	}
	return raws
}

func (p *pass) written(part part, rewrites []string, holds func(string) bool) (raw string, texts []string) {
	for i, text := range part.texts {
		rewrites[i] = fragment(text, rewrites[i])
	}
	if p.Passages += min(1, len(part.texts)); slices.Equal(rewrites, part.texts) {
		return part.raw, part.texts
	}
	raw, fits := part.write(rewrites)
	if !fits || !holds(raw) {
		p.Unfit++
		return part.raw, part.texts
	}
	p.Changed++
	return raw, rewrites
}

// fragment keeps a heading, a label or half a sentence from becoming a whole one.
func fragment(text, rewrite string) string {
	if last, _ := utf8.DecodeLastRuneInString(text); unicode.IsLetter(last) && !strings.HasSuffix(rewrite, "..") {
		rewrite = strings.TrimSuffix(rewrite, ".")
	}
	first, _ := utf8.DecodeRuneInString(text)
	word, _, _ := strings.Cut(rewrite, " ")
	if opening, size := utf8.DecodeRuneInString(word); unicode.IsLower(first) && !strings.Contains(text, word) && word != "I" && !strings.HasPrefix(word, "I'") {
		return string(unicode.ToLower(opening)) + rewrite[size:]
	}
	return rewrite
}
