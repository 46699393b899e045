package document

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/idiolect/idiolect/internal/text/scan"
)

// ErrNoField is wrapped by the error for JSON that has none of the chosen fields.
var ErrNoField = errors.New("it has no text in a field")

// object is the nearest one around a value.
type object struct {
	style   *string
	styled  bool // whether it has had the field that names the style
	waiting int  // its parts that came before that
}

// longestPath is what is kept of the keys that lead to a value.
const longestPath = 1 << 10

// values restyles the strings of JSON, and of JSON Lines, but no keys.
func values(p *pass, in io.Reader) error {
	j := scan.NewJSON(in)
	j.Passed = p.keep
	var chosen, styled bool
	var value func(path string, owner *object, member bool) error
	value = func(path string, owner *object, member bool) error {
		token, raw, err := j.Next()
		switch text, isText := token.(string); {
		case err != nil:
			return err
		case token == json.Delim('{'):
			own := &object{style: new("")}
			err := j.Each(token, func(key string) error { return value(path[max(0, len(path)-longestPath):]+"."+key, own, true) })
			p.undecided -= own.waiting
			return err
		case !isText:
			return j.Each(token, func(string) error { return value(path, owner, false) })
		case member && named(path, p.StyleColumn):
			*owner.style, owner.styled, styled = text, true, true
			p.undecided, owner.waiting = p.undecided-owner.waiting, 0
		case len(p.Columns) == 0 || slices.ContainsFunc(p.Columns, func(column string) bool { return named(path, column) }):
			if chosen = true; p.StyleColumn != "" && !owner.styled {
				owner.waiting, p.undecided = owner.waiting+1, p.undecided+1
			}
			p.one(raw, text, owner.style, func(rewrite string) (string, bool) { return quoted(rewrite, raw), utf8.ValidString(raw) })
			return nil
		}
		p.keep(raw)
		return nil
	}
	switch err := j.All(func() error { return value("", &object{styled: true}, false) }); {
	case err != nil:
		return err
	case len(p.Columns) > 0 && !chosen:
		return fmt.Errorf("%w named %s: name another, or none to restyle every string", ErrNoField, strings.Join(p.Columns, " or "))
	case p.StyleColumn != "" && !styled:
		return fmt.Errorf("%w named %s, for the style: name another", ErrNoField, p.StyleColumn)
	}
	return nil
}

// named reports whether a path ends in a key, or in several with dots between them.
func named(path, name string) bool { return name != "" && strings.HasSuffix(path, "."+name) }

// quoted escapes what the string that it replaces did.
func quoted(text, like string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(strings.Contains(like, `\u003c`) || strings.Contains(like, `\u0026`))
	_ = encoder.Encode(text) // a string cannot fail
	text = strings.TrimSuffix(out.String(), "\n")
	if strings.Contains(like, `\/`) {
		text = strings.ReplaceAll(text, "/", `\/`)
	}
	if !strings.Contains(like, `\u`) || len(like) != utf8.RuneCountInString(like) {
		return text
	}
	out.Reset()
	for _, unit := range utf16.Encode([]rune(text)) {
		if unit < utf8.RuneSelf {
			out.WriteByte(byte(unit))
		} else {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	return out.String()
}
