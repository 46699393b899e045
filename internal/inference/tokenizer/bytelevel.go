package tokenizer

import (
	"strings"
	"unicode"
	"unicode/utf8"

	encoding "golang.org/x/text/encoding/unicode"
)

// Byte-level vocabularies spell each byte as one visible character: itself
// where Latin-1 has one, otherwise the next free code point from U+0100.
var runeOfByte, byteOfRune = func() (runes [256]rune, bytes map[rune]byte) {
	bytes = make(map[rune]byte, len(runes))
	free := rune(0x100)
	for b := range runes {
		r := rune(b)
		if r == ' ' || !unicode.IsPrint(r) {
			r = free
			free++
		}
		runes[b], bytes[r] = r, byte(b)
	}
	return runes, bytes
}()

func newByteLevelSplitter(c component) preTokenizer {
	prefixed, split := c.Get("add_prefix_space").Bool(), keepWhole
	if flag(c, "use_regex", true) {
		split = splitBy(firstWordLength)
	}
	return func(text string, word func(string)) {
		if prefixed && text[0] != ' ' {
			text = " " + text
		}
		split(text, func(part string) { word(spellBytes(part)) })
	}
}

func spellBytes(text string) string {
	var out strings.Builder
	out.Grow(len(text) + 1)
	for i := range len(text) {
		out.WriteRune(runeOfByte[text[i]])
	}
	return out.String()
}

var contractions = []string{"'s", "'t", "'re", "'ve", "'m", "'ll", "'d"}

// firstWordLength matches GPT-2's pattern, whose look-ahead Go's regexp lacks:
//
//	's|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+
func firstWordLength(text string) int {
	for _, contraction := range contractions {
		if strings.HasPrefix(text, contraction) {
			return len(contraction)
		}
	}
	start := 0
	if len(text) > 1 && text[0] == ' ' {
		start = 1
	}
	first, _ := utf8.DecodeRuneInString(text[start:])
	class := classOf(first)
	end := skipClass(text, start, class)
	if class == spaceClass {
		return leaveLastSpace(text, end)
	}
	return end
}

// leaveLastSpace shortens the run of spaces before end. The last of several is left for the word that follows.
func leaveLastSpace(text string, end int) int {
	if _, last := utf8.DecodeLastRuneInString(text[:end]); last < end && end < len(text) {
		return end - last
	}
	return end
}

// skipClass returns the end of the run of class that begins at start.
func skipClass(text string, start int, class runeClass) int {
	return len(text) - len(strings.TrimLeftFunc(text[start:], func(r rune) bool { return classOf(r) == class }))
}

type runeClass int

const (
	letterClass runeClass = iota
	numberClass
	spaceClass
	otherClass
)

func classOf(r rune) runeClass {
	switch {
	case unicode.IsSpace(r):
		return spaceClass
	case isLetter(r):
		return letterClass
	case isNumber(r):
		return numberClass
	}
	return otherClass
}

func decodeByteLevel(tokens []string) string {
	var raw []byte
	for _, token := range tokens {
		start := len(raw)
		for _, r := range token {
			b, ok := byteOfRune[r]
			if !ok { // an added token, which is spelled as it is
				raw = append(raw[:start], token...)
				break
			}
			raw = append(raw, b)
		}
	}
	// Like Rust, this writes one U+FFFD for each stray byte or unfinished character.
	// strings.ToValidUTF8 would write one for a whole run of them.
	text, _ := encoding.UTF8.NewDecoder().Bytes(raw)
	return string(text)
}
