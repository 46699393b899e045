package pairs

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/language"
	"golang.org/x/text/language/display"

	"github.com/idiolect/idiolect/internal/teacher"
	"github.com/idiolect/idiolect/schemas"
)

// Route is the way there and back.
type Route struct {
	Pivot    string   // a BCP 47 tag
	Glossary []string // terms that must come back unchanged

	there, back string // the languages' names
}

// From completes a route for a style's language.
func (r Route) From(own string) (_ Route, err error) {
	if r.there, err = languageName(r.Pivot, "--pivot"); err == nil {
		r.back, err = languageName(own, "style.language")
	}
	if err == nil && r.there == r.back {
		err = fmt.Errorf("the style is in %s already: give another --pivot", r.back)
	}
	return r, err
}

func languageName(tag, setting string) (string, error) {
	parsed, err := language.Parse(tag)
	base, _, _ := parsed.Raw()
	known := display.English.Languages().Name(base)
	if err != nil || base.String() == "und" || known == "" {
		return "", fmt.Errorf("%q names no language: give %s a tag such as en, fr or zh", tag, setting)
	}
	return known, nil
}

// Travel returns nothing if either translation is missing.
func (r Route) Travel(ctx context.Context, t *teacher.Teacher, style, text string) (returned, model string, err error) {
	terms := r.termsIn(text)
	if returned, model, err = t.Translate(ctx, style, text, r.there, terms); returned == "" || err != nil {
		return "", model, err
	}
	return t.Translate(ctx, style, returned, r.back, terms)
}

// Flaw is the reason why what came back makes no pair, if there is one.
func (r Route) Flaw(text, returned string) string {
	switch {
	case schemas.CheckText(returned) != nil:
		return "empty"
	case slices.ContainsFunc(r.termsIn(text), func(term string) bool { return !holds(returned, term) }):
		return "term_changed"
	}
	return ""
}

func (r Route) termsIn(text string) []string {
	return slices.DeleteFunc(slices.Clone(r.Glossary), func(term string) bool { return !holds(text, term) })
}

// holds looks for a term that is not part of a longer word.
func holds(text, term string) bool {
	for at := range len(text) {
		if after, found := strings.CutPrefix(text[at:], term); found && !joined(text[:at], term) && !joined(term, after) {
			return term != ""
		}
	}
	return false
}

// joined reports whether one word runs across the seam. In Chinese none can be seen to.
func joined(left, right string) bool {
	last, _ := utf8.DecodeLastRuneInString(left)
	first, _ := utf8.DecodeRuneInString(right)
	inWord := func(r rune) bool { return unicode.IsLetter(r) && !unicode.Is(unicode.Han, r) }
	return inWord(last) && inWord(first)
}
