package document

import (
	"bytes"
	"context"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	marks "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"

	parsing "github.com/idiolect/idiolect/internal/text/markdown"
	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/internal/text/scan"
)

var (
	anchor = regexp.MustCompile(`(?:\]\(|\]: *|href=")[^\s)"#:]*#([^\s)"]+)`)
	// notProse starts a paragraph of mathematics, or of MDX's JavaScript.
	notProse = regexp.MustCompile(`^(?:\$\$|import .* from ['"]|export (?:const|default|function) )`)
	// templateCode is a block of it in the tags of Jekyll or Hugo.
	templateCode = regexp.MustCompile(`(?s)\{%-? *highlight\b.*?\{%-? *endhighlight|\{%-? *raw\b.*?\{%-? *endraw|\{\{[<%] *highlight\b.*?\{\{[<%] */ *highlight`)
	// endMarks are a heading's id and the marks of notes.
	endMarks = regexp.MustCompile(`(?: *\{[#.:][^{}]*\}|\[\^[^\[\]]+\])+$`)
	// alert is the writer's own, though it is marked as a quotation.
	alert = regexp.MustCompile(`^\s*\[!\w+\]`)
)

// Link adds the places in documents that a text links to, so that the headings there stay.
func (o *Options) Link(text []byte) {
	if o.linked == nil {
		o.linked = map[string]bool{}
	}
	for _, match := range anchor.FindAllSubmatch(text, -1) {
		o.linked[prose.Letters(string(match[1]))] = true
	}
}

// markdown leaves what is inline to the protected spans, and checks that each rewrite parses as its paragraph did.
func markdown(p *pass, in io.Reader) error {
	source, err := scan.Whole(in, scan.MostBytes)
	if err != nil {
		return err
	}
	matter := parsing.FrontMatter.Find(source)
	p.keep(string(matter))
	source = source[len(matter):]
	p.linked = maps.Clone(p.linked)
	p.Link(source)
	code := templateCode.FindAllIndex(source, -1)
	parsed, err := parsing.Parse(p.ctx, source, extension.DefinitionList)
	if err != nil {
		return err
	}
	at := 0
	err = ast.Walk(parsed, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		kind := node.Kind()
		if first := node.FirstChild(); kind == ast.KindBlockquote && first != nil && !alert.Match(first.Lines().Value(source)) {
			return ast.WalkSkipChildren, nil
		}
		if !entering || !slices.Contains([]ast.NodeKind{ast.KindParagraph, ast.KindTextBlock, ast.KindHeading, marks.KindTableCell}, kind) || node.Lines().Len() == 0 {
			return ast.WalkContinue, nil
		}
		g, from, to := markedLines(source, node.Lines())
		for len(code) > 0 && code[0][1] <= from {
			code = code[1:]
		}
		whole, last := bare(g.lines), &g.lines[len(g.lines)-1]
		tail := endMarks.FindString(last.text)
		if last.text, to = strings.TrimSuffix(last.text, tail), to-len(tail); from >= at && (len(code) == 0 || code[0][0] >= to) && !notProse.MatchString(whole) && (kind != ast.KindHeading || !p.linked[prose.Letters(whole)]) {
			p.paragraph(string(source[at:from]), g, "")
			at = to
		}
		return ast.WalkSkipChildren, p.err
	})
	p.keep(string(source[at:]))
	return err
}

// markedLines returns a block's paragraph, and where that starts and ends.
func markedLines(source []byte, segments *text.Segments) (g paragraph, from, to int) {
	for i := range segments.Len() {
		s := segments.At(i)
		whole := source[s.Start:s.Stop]
		start := s.Stop - len(bytes.TrimLeft(whole, " \t"))
		if i == 0 {
			from, to = start, start
			g.indent = start - bytes.LastIndexByte(source[:start], '\n') - 1
		}
		gap, words := string(source[to:start]), bytes.TrimRight(source[start:s.Stop], " \t\r\n")
		if i < segments.Len()-1 {
			words = bytes.TrimSuffix(words, []byte(`\`))
		}
		g.lines = append(g.lines, line{gap, string(words), strings.HasPrefix(gap, "  ") || strings.HasPrefix(gap, `\`)})
		to = start + len(words)
	}
	g.fits = func(old, now string) bool { return shape(old) == shape(now) && sameCounts(old, now, "|") }
	return g, from, to
}

// shape lists the parts of some Markdown that are not text, in any order.
func shape(source string) string {
	parsed, err := parsing.Parse(context.Background(), []byte(source), extension.DefinitionList)
	if err != nil {
		return source
	}
	var nodes []string
	_ = ast.Walk(parsed, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if link, ok := node.(*ast.Link); ok && entering {
			nodes = append(nodes, string(link.Destination))
		}
		if entering && node.Kind() != ast.KindText && node.Parent() != nil {
			nodes = append(nodes, node.Parent().Kind().String()+">"+node.Kind().String())
		}
		return ast.WalkContinue, nil
	})
	slices.Sort(nodes)
	return strings.Join(nodes, "\n")
}
