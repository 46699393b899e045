// Package markdown parses within limits. The parser's time grows with the square of the nesting, and of the marks in a paragraph.
package markdown

import (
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

// Parser has tables and strikethrough.
type Parser struct{ inner parser.Parser }

// New adds further extensions.
func New(extensions ...goldmark.Extender) Parser {
	return Parser{goldmark.New(
		goldmark.WithExtensions(append(extensions, extension.Table, extension.Strikethrough)...),
		goldmark.WithParserOptions(parser.WithBlockParsers(util.Prioritized(depthGauge{}, 0)), parser.WithInlineParsers(util.Prioritized(markGauge{}, 0))),
	).Parser()}
}

// gauge is the state of one parse. It ends that by a panic, since a parser's parts can return no error.
type gauge struct {
	stopped func() error
	block   ast.Node
	marks   int
	err     error
}

var gaugeKey = parser.NewContextKey()

func check(pc parser.Context, over func(*gauge) error) {
	g := pc.Get(gaugeKey).(*gauge)
	if g.err = g.stopped(); g.err == nil {
		g.err = over(g)
	}
	if g.err != nil {
		panic(g)
	}
}

// Parse fails beyond a limit, and when ctx ends.
func (p Parser) Parse(ctx context.Context, source []byte) (_ ast.Node, err error) {
	g, pc := &gauge{stopped: ctx.Err}, parser.NewContext()
	pc.Set(gaugeKey, g)
	defer func() {
		if err = g.err; err != nil {
			_ = recover()
		}
	}()
	return p.inner.Parse(text.NewReader(source), parser.WithContext(pc)), nil
}

// depthGauge is asked before the parsers of quotations and lists, and opens nothing itself.
type depthGauge struct{ parser.BlockParser }

func (depthGauge) Trigger() []byte             { return []byte(">-+*0123456789[") }
func (depthGauge) CanInterruptParagraph() bool { return true }
func (depthGauge) CanAcceptIndentedLine() bool { return false }

func (depthGauge) Open(parent ast.Node, _ text.Reader, pc parser.Context) (ast.Node, parser.State) {
	check(pc, func(*gauge) error {
		for depth := 0; parent != nil; parent, depth = parent.Parent(), depth+1 {
			if depth > mostDepth {
				return fmt.Errorf("its quotations or lists are nested more than %d deep, which is the limit: read it as plain text", mostDepth)
			}
		}
		return nil
	})
	return nil, parser.NoChildren
}

// markGauge is asked before the parsers of links, emphasis, code and tags.
type markGauge struct{}

func (markGauge) Trigger() []byte { return []byte("[]*_~`<") }

func (markGauge) Parse(parent ast.Node, _ text.Reader, pc parser.Context) ast.Node {
	check(pc, func(g *gauge) error {
		if g.block != parent {
			g.block, g.marks = parent, 0
		}
		if g.marks++; g.marks > mostMarks {
			return fmt.Errorf("a paragraph has more than %d brackets and other marks, which is the limit: put that in a block of code, or read it as plain text", mostMarks)
		}
		return nil
	})
	return nil
}
