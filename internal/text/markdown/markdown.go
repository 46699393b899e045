// Package markdown parses within limits. The parser's time grows with the square of the nesting, and of the marks in a paragraph.
package markdown

import (
	"cmp"
	"context"
	"fmt"
	"regexp"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

const (
	mostDepth = 100 // an item of a list counts twice
	mostMarks = 5000
)

// FrontMatter matches the YAML or TOML that a file starts with.
var FrontMatter = regexp.MustCompile(`(?s)^(?:---[ \t]*\r?\n(?:#|[^\s:]+(?: [^\s:]+)?:).*?\n(?:---|\.\.\.)|\+\+\+\r?\n.*?\n\+\+\+)[ \t]*(?:\r?\n|$)`)

// Parse knows tables and strikethrough, and any further extensions. It fails beyond a limit, and when ctx ends.
func Parse(ctx context.Context, source []byte, extensions ...goldmark.Extender) (_ ast.Node, err error) {
	// A parser's parts can return no error, so they end the parse by a panic.
	check := func(over error) {
		if err = cmp.Or(ctx.Err(), over); err != nil {
			panic(err)
		}
	}
	defer func() {
		if err != nil {
			_ = recover()
		}
	}()
	return goldmark.New(
		goldmark.WithExtensions(append(extensions, extension.Table, extension.Strikethrough)...),
		goldmark.WithParserOptions(
			parser.WithBlockParsers(util.Prioritized(depthGauge{check: check}, 0)),
			parser.WithInlineParsers(util.Prioritized(&markGauge{check: check}, 0))),
	).Parser().Parse(text.NewReader(source)), nil
}

// depthGauge is asked before the parsers of quotations and lists, and opens nothing itself.
type depthGauge struct {
	parser.BlockParser
	check func(over error)
}

func (depthGauge) Trigger() []byte             { return []byte(">-+*0123456789[") }
func (depthGauge) CanInterruptParagraph() bool { return true }
func (depthGauge) CanAcceptIndentedLine() bool { return false }

func (g depthGauge) Open(parent ast.Node, _ text.Reader, _ parser.Context) (ast.Node, parser.State) {
	var over error
	for depth := 0; parent != nil; parent, depth = parent.Parent(), depth+1 {
		if depth > mostDepth {
			over = fmt.Errorf("its quotations or lists are nested more than %d deep, which is the limit: read it as plain text", mostDepth)
		}
	}
	g.check(over)
	return nil, parser.NoChildren
}

// markGauge is asked before the parsers of links, emphasis, code and tags.
type markGauge struct {
	check func(over error)
	block ast.Node
	marks int
}

func (*markGauge) Trigger() []byte { return []byte("[]*_~`<") }

func (g *markGauge) Parse(parent ast.Node, _ text.Reader, _ parser.Context) ast.Node {
	if g.block != parent {
		g.block, g.marks = parent, 0
	}
	var over error
	if g.marks++; g.marks > mostMarks {
		over = fmt.Errorf("a paragraph has more than %d brackets and other marks, which is the limit: put that in a block of code, or read it as plain text", mostMarks)
	}
	g.check(over)
	return nil
}
