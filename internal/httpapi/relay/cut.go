package relay

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/idiolect/idiolect/internal/text/segment"
	"github.com/idiolect/idiolect/internal/text/spans"
)

// longest is in bytes. No student takes such a sentence, so its end is not looked for again at each token.
const longest = 4096

var (
	// lead is a line's indentation, and the marks of its quotations, item and heading.
	lead = regexp.MustCompile(`^([ \t]*)(?:>[ \t]*|(?:#{1,6}|[-*+]|\d{1,9}[.)])[ \t]+)*`)
	// notProse starts a fence, a table's row or JSON.
	notProse = regexp.MustCompile("^(?:```|~~~|\\||\\{\\s*[\"'}]|\\[\\s*[\"{\\[\\d-])")
	// opener starts a block, or a stretch of a line, that is not prose.
	opener = regexp.MustCompile("^(```+)[^`]*$|^(~~~+).*|(```+)\\w*\\s*$|" +
		`(^\$\$|\\\[)|<(think|thinking|thought|reasoning|tool_calls?|tool_use|function_calls?|pre|code|script|style|svg|math|html)(?:\s[^<>]*)?>`)
	tag    = regexp.MustCompile(`<[A-Za-z!]`)
	quoted = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
)

// piece is a sentence, or else text that stays as it is.
type piece struct {
	text  string
	prose bool
}

// cutter divides Markdown as it arrives. Its pieces add up to the text. A parser would not do: what it makes of
// an unfinished text changes with the rest, and a piece that has been sent cannot be taken back.
type cutter struct {
	protected spans.Finder
	pieces    []piece

	held   string // what is left of the current line
	begun  bool   // whether its lead has been cut off
	stays  bool   // whether all the rest of it stays
	indent int    // the width of its lead
	margin int    // where the text of the latest list item starts

	// At most one of these says what ends the block that is open.
	fence, closer string
	depth         int // of JSON's brackets
}

// Sentences divides a whole text after each one. What is not prose stays whole, with the sentence after it.
func Sentences(text string, protected spans.Finder) []string {
	parts, ended := []string{""}, false
	for _, p := range (&cutter{protected: protected}).add(text, true) {
		if ended {
			parts = append(parts, "")
		}
		parts[len(parts)-1], ended = parts[len(parts)-1]+p.text, p.prose
	}
	return parts
}

// add returns the pieces that more text completes, and after the last text all that are left.
func (c *cutter) add(text string, last bool) []piece {
	c.pieces = nil
	for line := range strings.Lines(text) {
		c.held += line
		c.cut(strings.HasSuffix(line, "\n"))
	}
	if last {
		c.cut(true)
	}
	return c.pieces
}

func (c *cutter) give(length int, prose bool) {
	if length > 0 {
		prose = prose && strings.TrimSpace(c.held[:length]) != ""
		c.pieces, c.held, c.begun = append(c.pieces, piece{c.held[:length], prose}), c.held[length:], true
	}
}

// cut gives what it can of the current line.
func (c *cutter) cut(ended bool) {
	for more := true; more && c.held != ""; {
		switch {
		case c.stays:
			c.give(len(c.held), false)
		case c.fence != "" || c.closer != "" || c.depth > 0:
			more = c.inBlock(ended)
		case !c.begun:
			more = c.begin(ended)
		default:
			more = c.sentence(ended) || ended && c.rest()
		}
	}
	if ended {
		c.begun, c.stays = false, false
	}
}

func (c *cutter) inBlock(ended bool) bool {
	if at := strings.Index(c.held, c.closer); c.closer != "" && at >= 0 {
		c.give(at+len(c.closer), false)
		c.closer = ""
		return true
	} else if !ended {
		return false
	}
	if bare := strings.TrimLeft(c.held, " \t>"); c.fence == "" && c.closer == "" {
		c.depth = max(0, c.depth+unclosed(quoted.ReplaceAllString(c.held, ""), "{}", "[]"))
	} else if c.fence != "" && strings.HasPrefix(bare, c.fence) && strings.Trim(bare, c.fence+" \t\r\n") == "" && len(c.held)-len(bare) < c.indent+4 {
		c.fence = ""
	}
	c.stays = true
	return true
}

// begin cuts off a line's lead, once a letter shows that it is whole, and tells indented code from a list's inner lines.
func (c *cutter) begin(ended bool) bool {
	if !ended && len(c.held) <= longest && !strings.ContainsFunc(c.held, unicode.IsLetter) {
		return false
	}
	m := lead.FindStringSubmatch(c.held)
	width := func(text string) int { return len(text) + 3*strings.Count(text, "\t") }
	switch c.indent, c.begun = width(m[0]), true; {
	case strings.TrimSpace(c.held) == "", width(m[1]) >= c.margin+4:
		c.stays = true
	case strings.ContainsAny(m[0], "-*+.)"):
		c.margin = c.indent
	default:
		c.margin = min(c.margin, c.indent)
	}
	c.give(len(m[0]), false)
	return true
}

// sentence gives the first, if the line has more after it.
func (c *cutter) sentence(ended bool) bool {
	text := c.held[:min(len(c.held), longest)]
	if !ended || len(c.held) > longest { // the whole of the next word tells an end from an abbreviation
		text = strings.TrimRightFunc(text, func(r rune) bool { return unicode.IsLetter(r) && !unicode.Is(unicode.Han, r) })
	}
	if strings.ContainsAny(text, ".!?…。！？") && !notProse.MatchString(text) {
		found := c.protected.Find(text)
		shadow := spans.Shadow(text, found)
		for _, end := range segment.Ends(shadow) {
			open := strings.Contains(shadow[:end], "`") || unclosed(text[:end], "()", "[]", "{}") > 0 || tag.MatchString(text[:end]) || strings.Contains(shadow[:end], "$$")
			if end < len(text) && !open && !spans.Inside(found, end) {
				c.give(end, true)
				return true
			}
		}
	}
	c.stays = len(c.held) > longest && !notProse.MatchString(c.held) && !opener.MatchString(c.held)
	return c.stays
}

// rest gives the end of a line, or what comes before a block that opens there.
func (c *cutter) rest() bool {
	prose, found := !notProse.MatchString(c.held), spans.Finder{}.Find(c.held)
	for _, m := range opener.FindAllStringSubmatchIndex(c.held, -1) {
		if spans.Inside(found, m[0]) || spans.Inside(found, m[1]) { // it is quoted as code, or closed within its sentence
			continue
		}
		part := func(group int) string { return c.held[max(0, m[2*group]):max(0, m[2*group+1])] }
		c.fence, c.closer = part(1)+part(2)+part(3), strings.ReplaceAll(part(4), "[", "]")
		if name := part(5); name != "" {
			c.closer = "</" + name + ">"
		}
		c.give(m[0], prose)
		c.give(m[1]-m[0], false)
		c.stays = c.fence != ""
		return true
	}
	if bare := strings.TrimSpace(c.held); !prose && bare[0] != '|' || strings.HasSuffix(bare, "{") || strings.HasSuffix(bare, "[") {
		prose, c.depth = false, max(0, unclosed(quoted.ReplaceAllString(c.held, ""), "{}", "[]"))
	}
	c.give(len(c.held), prose)
	return true
}

// unclosed counts the brackets of some kinds that a text leaves open.
func unclosed(text string, pairs ...string) (n int) {
	for _, pair := range pairs {
		n += strings.Count(text, pair[:1]) - strings.Count(text, pair[1:])
	}
	return n
}
