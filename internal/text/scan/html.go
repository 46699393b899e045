package scan

import (
	"errors"
	"io"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// Markup is a tag, a comment or a run of text.
type Markup struct {
	html.Token
	Line
	// Hidden names the element that is being passed over, from its start tag to its end tag, of which Last is true.
	Hidden string
	Last   bool
}

// Tag is the name of a tag, and empty for anything else.
func (m Markup) Tag() string {
	if m.Type == html.StartTagToken || m.Type == html.EndTagToken || m.Type == html.SelfClosingTagToken {
		return m.Data
	}
	return ""
}

// Has reports whether one of some attributes has one of some words. Both lists are parted by spaces.
func (m Markup) Has(attributes, words string) bool {
	return slices.ContainsFunc(m.Attr, func(a html.Attribute) bool {
		return Among(a.Key, attributes) && slices.ContainsFunc(strings.Fields(a.Val), func(word string) bool { return Among(word, words) })
	})
}

// Among reports whether a word is in a list that is parted by spaces.
func Among(word, list string) bool {
	for own := range strings.FieldsSeq(list) {
		if own == word {
			return true
		}
	}
	return false
}

const voidTags = "area base br col embed hr img input link meta source track wbr"

// impliedEnds are the tags that end an element which needs no end tag.
var impliedEnds = map[string]string{
	"p": "p div ul ol table h1 h2 h3 h4 h5 h6 section body", "td": "td th tr", "th": "td th tr", "rt": "rt rp ruby", "rp": "rt rp ruby", "head": "body",
}

// HTML visits all of a page. hides is asked of each start tag outside the elements that it has hidden.
func HTML(text io.Reader, hides func(Markup) bool, visit func(Markup) error) error {
	tokens := html.NewTokenizer(text)
	tokens.SetMaxBuf(MostBytes)
	hidden, depth := "", 0
	for line := 1; ; {
		kind := tokens.Next()
		m := Markup{Line: Line{line, string(tokens.Raw())}}
		switch m.Token = tokens.Token(); {
		case kind == html.SelfClosingTagToken:
			tokens.NextIsNotRawText() // as after XHTML's <title/>
		case kind != html.ErrorToken:
		case errors.Is(tokens.Err(), io.EOF): // with any tag that is cut short
			return visit(m)
		case errors.Is(tokens.Err(), html.ErrBufferExceeded):
			return tooLong(line)
		default:
			return tokens.Err()
		}
		name, opens := m.Tag(), kind == html.StartTagToken
		if Among(name, impliedEnds[hidden]) && (opens || name != hidden) {
			hidden = ""
		}
		if hidden == "" && opens && !Among(name, voidTags) && hides(m) {
			hidden, depth = name, 0
		}
		if m.Hidden = hidden; name == hidden && opens {
			depth++
		} else if name == hidden && kind == html.EndTagToken {
			if depth--; depth == 0 {
				hidden, m.Last = "", true
			}
		}
		if err := visit(m); err != nil {
			return err
		}
		line += strings.Count(m.Raw, "\n")
	}
}
