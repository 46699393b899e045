// Package spans finds the parts of a text that are not prose, and must come through a rewrite as they are.
// Serving, the trainer and the gate all use it.
package spans

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Kind is how a span takes part in its sentence.
type Kind int

// The kinds.
const (
	Atom   Kind = iota // stands where a word would
	Opener             // marks the words after it
	Closer             // marks the words before it
	Break              // stands between sentences
)

// Span is a range of bytes.
type Span struct {
	Start, End int
	Kind       Kind
	Light      bool // emphasis or a list's marker, which a pair may have on one side only
}

// Finder knows the built-in spans, and a user's. Its zero value is usable.
type Finder struct{ own *regexp.Regexp }

// New adds whatever matches a regular expression, and whole words or phrases.
func New(patterns, terms []string) (f Finder, err error) {
	var all []string
	for _, pattern := range patterns {
		if _, err := regexp.Compile(pattern); err != nil {
			return f, err
		}
		all = append(all, "(?:"+pattern+")")
	}
	for _, term := range terms {
		all = append(all, edge(term[0])+regexp.QuoteMeta(term)+edge(term[len(term)-1]))
	}
	if len(all) == 0 {
		return f, nil
	} else if f.own, err = regexp.Compile(strings.Join(all, "|")); err != nil {
		return f, fmt.Errorf("the patterns do not go together: %w", err)
	}
	f.own.Longest()
	return f, nil
}

func edge(b byte) string {
	if b < utf8.RuneSelf && alphanumeric(rune(b)) {
		return `\b`
	}
	return ""
}

// Find returns a text's spans in order. None overlaps another.
func (f Finder) Find(text string) []Span {
	found := builtIn(text)
	if f.own == nil {
		return found
	}
	for _, at := range f.own.FindAllStringIndex(text, -1) {
		if at[0] < at[1] {
			found = append(found, Span{Start: at[0], End: at[1]})
		}
	}
	slices.SortStableFunc(found, func(a, b Span) int { return cmp.Or(a.Start-b.Start, b.End-a.End) })
	var merged []Span
	for _, s := range found {
		if n := len(merged) - 1; n < 0 || s.Start >= merged[n].End {
			merged = append(merged, s)
		} else if s.End > merged[n].End {
			merged[n] = Span{Start: merged[n].Start, End: s.End}
		}
	}
	return merged
}

// Texts lists, sorted, a text's spans that are not light.
func (f Finder) Texts(text string) (texts []string) {
	for _, s := range f.Find(text) {
		if !s.Light {
			texts = append(texts, text[s.Start:s.End])
		}
	}
	slices.Sort(texts)
	return texts
}

var (
	placeholder = regexp.MustCompile(`^(?:[$%#]?\{|%|\$[A-Za-z_(])`)
	unnumbered  = regexp.MustCompile(`^(?:\{\}|%[^$(]*)$`)
)

// Placeholders lists those that a program would fill in: first the ones that go by their order, and then the others, sorted.
func Placeholders(text string) []string {
	var ordered, named []string
	for _, s := range builtIn(text) {
		if span := text[s.Start:s.End]; unnumbered.MatchString(span) {
			ordered = append(ordered, span)
		} else if placeholder.MatchString(span) {
			named = append(named, span)
		}
	}
	slices.Sort(named)
	return append(ordered, named...)
}

// voiced looks like a flag or an identifier, but on the stylized side alone it is a dash before a word, or a stressed syllable.
const voiced = `--[A-Za-z]+|[a-z]+[A-Z]{3,}`

var (
	voice = regexp.MustCompile(`^(?:` + voiced + `)$`)
	// ornament may also be a hashtag or an emoji's name, which a style may add.
	ornament = regexp.MustCompile(`^(?:#\w+|:\w+:|` + voiced + `)$`)
)

// Same reports whether the two sides of a pair have the same spans, each as often.
func (f Finder) Same(stylized, neutral string) bool { return f.keeps(neutral, stylized, voice) }

// Keeps is Same, but for ornaments that only the rewrite has.
func (f Finder) Keeps(source, rewrite string) bool { return f.keeps(source, rewrite, ornament) }

func (f Finder) keeps(source, rewrite string, free *regexp.Regexp) bool {
	own := f.Texts(source)
	return slices.Equal(own, slices.DeleteFunc(f.Texts(rewrite), func(s string) bool {
		return !slices.Contains(own, s) && free.MatchString(s) && (f.own == nil || free == ornament || !f.own.MatchString(s))
	}))
}

// Within returns those of some spans that lie in a range, counted from its start.
func Within(all []Span, start, end int) (inside []Span) {
	first, _ := slices.BinarySearchFunc(all, start, func(s Span, at int) int { return s.Start - at })
	for _, s := range all[first:] {
		if s.End > end {
			break
		}
		s.Start, s.End = s.Start-start, s.End-start
		inside = append(inside, s)
	}
	return inside
}

// Inside reports whether cutting a text at an offset would cut one of its spans.
func Inside(all []Span, at int) bool {
	next, _ := slices.BinarySearchFunc(all, at, func(s Span, at int) int { return s.Start - at })
	return next > 0 && all[next-1].End > at
}

// Shadow is as long as a text, and has its sentences in the same places, with a word for each atom and quotation marks for each tag.
func Shadow(text string, all []Span) string {
	if len(all) == 0 {
		return text
	}
	shadow := []byte(text)
	for _, s := range all {
		fill := strings.Repeat(`"`, s.End-s.Start)
		if s.Kind == Atom {
			fill = "X" + strings.Repeat("x", s.End-s.Start-1)
		}
		copy(shadow[s.Start:], fill)
	}
	return string(shadow)
}

// Prose is a text with a space for each span.
func Prose(text string, all []Span) string {
	var rest strings.Builder
	at := 0
	for _, s := range all {
		rest.WriteString(text[at:s.Start] + " ")
		at = s.End
	}
	return rest.String() + text[at:]
}

func alphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
