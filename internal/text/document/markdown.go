package document

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	marks "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"

	parsing "github.com/idiolect/idiolect/internal/text/markdown"
	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/internal/text/scan"
)

var (
	markdownParser = parsing.New()
	anchor         = regexp.MustCompile(`(?:\]\(|\]: *|href=")#([^\s)"]+)`)
	// notProse starts a paragraph of mathematics, or of MDX's JavaScript.
	notProse = regexp.MustCompile(`^(?:\$\$|import .* from ['"]|export (?:const|default|function) )`)
)

// markdown leaves what is inline to the protected spans, and checks that each rewrite parses as its paragraph did.
func markdown(p *pass, in io.Reader) error {
	source, err := io.ReadAll(io.LimitReader(in, scan.MostBytes+1))
	if err != nil {
		return err
	} else if len(source) > scan.MostBytes {
		return fmt.Errorf("it is longer than %d MiB, the limit for Markdown: split it", scan.MostBytes>>20)
	}
	matter := parsing.FrontMatter.Find(source)
	p.keep(string(matter))
	source = source[len(matter):]
	linked := map[string]bool{}
	for _, match := range anchor.FindAllSubmatch(source, -1) {
		linked[prose.Letters(string(match[1]))] = true
	}
	parsed, err := markdownParser.Parse(p.ctx, source)
	if err != nil {
		return err
	}
	at := 0
	err = ast.Walk(parsed, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		kind := node.Kind()
		if !entering || !slices.Contains([]ast.NodeKind{ast.KindParagraph, ast.KindTextBlock, ast.KindHeading, marks.KindTableCell}, kind) || node.Lines().Len() == 0 {
			return ast.WalkContinue, nil
		}
		g, from, to := markedLines(source, node.Lines())
		if whole := bare(g.lines); from >= at && !notProse.MatchString(whole) && (kind != ast.KindHeading || !linked[prose.Letters(whole)]) {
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
	parsed, err := markdownParser.Parse(context.Background(), []byte(source))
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
