package restyle

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/idiolect/idiolect/internal/inference"
	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/internal/text/spans"
)

var (
	placeholderPattern = regexp.MustCompile(`[Xx]([0-9]+)`)
	gluedPattern       = regexp.MustCompile(`[\p{Lu}\p{Ll}][Xx][0-9]|[Xx][0-9]+[\p{Lu}\p{Ll}]`)

	// spanPattern runs over one mark for each byte of a text: "!" for what must be hidden, "w" for the
	// rest of a word, and a space for white space. Neighbouring words share a placeholder.
	spanPattern = regexp.MustCompile(`w*![w!]*(?: +w*![w!]*)*`)
)

// vocabulary knows what a model can read and write. placeholders.py applies the same rules in training,
// which teaches the model to copy placeholders.
type vocabulary struct {
	alphabet map[rune]bool
	reserved []string // text that the tokenizer would take for a special token
}

func newVocabulary(m inference.Manifest) vocabulary {
	v := vocabulary{alphabet: map[rune]bool{}, reserved: m.Reserved}
	for _, r := range m.Alphabet {
		v.alphabet[r] = true
	}
	return v
}

// masked is a sentence with placeholders (X1, X2, ...) in place of what the model cannot be trusted with.
type masked struct {
	unmasked, text   string
	opening, closing string // emoji at either end, with their spacing; the model would take them for nouns
	hidden           []hiddenSpan
	literal          []string // numbers that the sentence itself has after an X
	prose            bool     // whether any letters are left for the model to rewrite
}

type hiddenSpan struct{ number, text string }

// mask hides atoms, foreign characters and special tokens, with the words that they are part of.
func (v vocabulary) mask(sentence string, atoms []spans.Span) masked {
	m := masked{unmasked: sentence}
	m.opening, sentence, m.closing = v.peel(sentence)
	marks := v.marks(sentence)
	for _, atom := range spans.Within(atoms, len(m.opening), len(m.opening)+len(sentence)) {
		copy(marks[atom.Start:], strings.Repeat("!", atom.End-atom.Start))
	}
	for _, match := range placeholderPattern.FindAllStringSubmatch(sentence, -1) {
		m.literal = append(m.literal, match[1])
	}
	var text strings.Builder
	keep := func(s string) {
		text.WriteString(s)
		m.prose = m.prose || strings.ContainsFunc(s, unicode.IsLetter)
	}
	numbers := map[string]string{}
	at, count := 0, 0
	for _, span := range spanPattern.FindAllIndex(marks, -1) {
		keep(sentence[at:span[0]])
		h := hiddenSpan{text: sentence[span[0]:span[1]]}
		for h.number = numbers[h.text]; h.number == "" || slices.Contains(m.literal, h.number); {
			count++
			h.number = strconv.Itoa(count)
		}
		numbers[h.text] = h.number
		m.hidden = append(m.hidden, h)
		text.WriteString("X" + h.number)
		at = span[1]
	}
	keep(sentence[at:])
	m.text = prose.Tidy(singleSpaced(text.String()))
	return m
}

// peel separates the foreign pictographs at either end of a sentence from the rest.
func (v vocabulary) peel(sentence string) (opening, rest, closing string) {
	// Beside the symbols: skin tones, variation selectors and joiners.
	pictographic := func(r rune) bool {
		return unicode.IsSpace(r) || !v.alphabet[r] &&
			unicode.In(r, unicode.So, unicode.Sk, unicode.Variation_Selector, unicode.Join_Control)
	}
	tail := strings.TrimLeftFunc(sentence, pictographic)
	rest = strings.TrimRightFunc(tail, pictographic)
	return sentence[:len(sentence)-len(tail)], rest, tail[len(rest):]
}

func (v vocabulary) marks(text string) []byte {
	marks := make([]byte, 0, len(text))
	for len(marks) < len(text) {
		r, size := utf8.DecodeRuneInString(text[len(marks):])
		mark := byte('.')
		switch {
		case unicode.IsSpace(r):
			mark = ' '
		case !v.alphabet[r]:
			mark = '!'
		// Uncased letters do not count: in scripts without spaces they would swallow the sentence.
		case unicode.In(r, unicode.Lu, unicode.Ll, unicode.Nd):
			mark = 'w'
		}
		for range size {
			marks = append(marks, mark)
		}
	}
	for _, token := range v.reserved {
		for at := 0; token != ""; {
			found := strings.Index(text[at:], token)
			if found < 0 {
				break
			}
			at += found
			at += copy(marks[at:], strings.Repeat("!", len(token)))
		}
	}
	return marks
}

// restore puts the hidden text into a rewrite. It fails if a placeholder is lost, repeated, invented or made part of a word.
func (m masked) restore(rewrite string) (string, bool) {
	if rewrite == m.text {
		return m.unmasked, true
	}
	ok := len(gluedPattern.FindAllString(rewrite, -1)) <= len(gluedPattern.FindAllString(m.text, -1))
	found := map[string]int{}
	restored := placeholderPattern.ReplaceAllStringFunc(rewrite, func(placeholder string) string {
		number := placeholder[1:]
		i := slices.IndexFunc(m.hidden, func(h hiddenSpan) bool { return h.number == number })
		if i < 0 {
			ok = ok && slices.Contains(m.literal, number)
			return placeholder
		}
		found[number]++
		return m.hidden[i].text
	})
	for _, h := range m.hidden {
		found[h.number]--
	}
	for _, surplus := range found {
		ok = ok && surplus == 0
	}
	return m.opening + restored + m.closing, ok
}

func singleSpaced(text string) string { return strings.Join(strings.Fields(text), " ") }
