package tokenizer

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// Qwen's and Llama 3's patterns differ only in how many digits make a word.
const (
	splitBefore = `(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|`
	splitAfter  = `| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`
)

var digitsOfPattern = map[string]int{
	splitBefore + `\p{N}` + splitAfter:      1,
	splitBefore + `\p{N}{1,3}` + splitAfter: 3,
}

func newPatternSplitter(c component) (preTokenizer, error) {
	pattern := c.Get("pattern.Regex").Str
	digits, known := digitsOfPattern[pattern]
	if !known {
		return nil, unsupported(fmt.Sprintf("Split at %#q", pattern+c.Get("pattern.String").Str))
	}
	if c.Get("behavior").Str != "Isolated" || c.Get("invert").Bool() {
		return nil, unsupported("Split that does not isolate its matches")
	}
	return splitBy(func(text string) int { return firstMatchLength(text, digits) }), nil
}

// firstMatchLength matches the patterns above, whose look-ahead Go's regexp lacks.
func firstMatchLength(text string, digits int) int {
	if text[0] == '\'' {
		for _, contraction := range contractions {
			if n := runeLength(text, len(contraction)); strings.EqualFold(text[:n], contraction) {
				return n
			}
		}
	}
	first, size := utf8.DecodeRuneInString(text)
	class := classOf(first)
	if class == numberClass {
		return skipClass(text[:runeLength(text, digits)], 0, numberClass)
	}
	if end := skipClass(text, size, letterClass); class == letterClass || end > size && first != '\r' && first != '\n' {
		return end
	}
	if class == otherClass || first == ' ' {
		if end := skipClass(text, size, otherClass); class == otherClass || end > size {
			return len(text) - len(strings.TrimLeft(text[end:], "\r\n"))
		}
	}
	end := skipClass(text, 0, spaceClass)
	if lineEnd := strings.LastIndexAny(text[:end], "\r\n"); lineEnd >= 0 {
		return lineEnd + 1
	}
	return leaveLastSpace(text, end)
}

// runeLength is the length of text's first n characters.
func runeLength(text string, n int) int {
	for at := range text {
		if n--; n < 0 {
			return at
		}
	}
	return len(text)
}
