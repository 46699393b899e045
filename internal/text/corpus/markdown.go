package corpus

import (
	"bytes"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	marks "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/util"

	"github.com/idiolect/idiolect/internal/text/markdown"
)

var fence = regexp.MustCompile("^ {0,3}(```+|~~~+)")

// markdown parses a long document in parts, each of which ends at a blank line outside any code.
func (r *reading) markdown(source io.Reader) error {
	r.layout = LayoutProse
	var part []byte
	first, open := r.skipped+1, ""
	for number, line := range r.lines(source) {
		if m := fence.FindStringSubmatch(line); m != nil && open == "" {
			open = m[1]
		} else if m != nil && strings.HasPrefix(m[1], open) {
			open = ""
		}
		if part = append(append(part, line...), '\n'); len(part) > 4*sampleBytes && open == "" && blank(line) || len(part) > 16*sampleBytes {
			r.fail(r.markdownPart(first, part))
			if part, first = part[:0], number+1; open != "" {
				part, first = append(part, open+"\n"...), number
			}
		}
	}
	return r.markdownPart(first, part)
}

func (r *reading) markdownPart(line int, source []byte) error {
	if matter := markdown.FrontMatter.Find(source); line == 1 && matter != nil {
		line, source = line+bytes.Count(matter, []byte("\n")), source[len(matter):]
	}
	parsed, err := markdown.Parse(r.Context, source, extension.TaskList, extension.Footnote)
	if err != nil {
		return fmt.Errorf("%s: %w", r.name, err)
	}
	counted := 0
	block := markedBlock{paragraph: paragraph{reading: r, marked: true}}
	reach := func(offset int) int {
		if offset > counted {
			line, counted = line+bytes.Count(source[counted:offset], []byte("\n")), offset
		}
		return line
	}
	return ast.Walk(parsed, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		switch n := node.(type) {
		case *ast.Paragraph, *ast.TextBlock:
			block.end()
		case *ast.Heading:
			if entering && n.Lines().Len() > 0 {
				r.heading(reach(n.Lines().At(0).Start), string(n.Lines().Value(source)))
				return ast.WalkSkipChildren, nil
			}
		case *ast.Image, *marks.Table, *marks.Strikethrough, *marks.FootnoteList:
			return ast.WalkSkipChildren, nil
		case *ast.AutoLink:
			if entering {
				block.write(line, string(n.Label(source)))
			}
		case *ast.Text:
			if !entering {
				break
			}
			value := n.Segment.Value(source)
			if !n.IsRaw() {
				value = util.ResolveEntityNames(util.ResolveNumericReferences(util.UnescapePunctuations(value)))
			}
			if block.write(reach(n.Segment.Start), string(value)); n.SoftLineBreak() || n.HardLineBreak() {
				block.breakLine()
			}
		}
		return ast.WalkContinue, nil
	})
}

// markedBlock gathers the runs of text between markup into lines, and those into a paragraph.
type markedBlock struct {
	paragraph
	run    bytes.Buffer
	number int
}

func (b *markedBlock) write(number int, text string) {
	if len(bytes.TrimSpace(b.run.Bytes())) == 0 {
		b.run.Reset()
		b.number = number
	}
	b.run.WriteString(text)
}

func (b *markedBlock) breakLine() {
	if line := b.run.String(); b.Layout == LayoutLines && !blank(line) {
		b.sentence(b.number, line)
	} else {
		b.add(b.number, line)
	}
	b.run.Reset()
}

func (b *markedBlock) end() {
	b.breakLine()
	b.paragraph.end()
}
