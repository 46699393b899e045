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

func newPatternSplitter(c *component) (preTokenizer, error) {
	var settings struct {
		Pattern  struct{ Regex, String string }
		Behavior string
		Invert   bool
	}
	if err := c.into(&settings); err != nil {
		return nil, err
	}
	digits, known := digitsOfPattern[settings.Pattern.Regex]
	if !known {
		return nil, unsupported(fmt.Sprintf("Split at %#q", settings.Pattern.Regex+settings.Pattern.String))
	}
	if settings.Behavior != "Isolated" || settings.Invert {
		return nil, unsupported("Split that does not isolate its matches")
	}
	return func(text string, word func(string)) {
		for text != "" {
			n := firstMatchLength(text, digits)
			word(text[:n])
			text = text[n:]
		}
	}, nil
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
	// The last of several spaces is left for the word that follows.
	if _, last := utf8.DecodeLastRuneInString(text[:end]); size < end && end < len(text) {
		return end - last
	}
	return end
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
