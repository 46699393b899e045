package tokenizer

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// newBertNormalizer is BERT's clean-up of text.
func newBertNormalizer(c component) normalizer {
	clean, spaced, lowercase := c.Get("clean_text").Bool(), c.Get("handle_chinese_chars").Bool(), c.Get("lowercase").Bool()
	unaccented := flag(c, "strip_accents", lowercase)
	return func(text string) string {
		if clean {
			text = strings.Map(cleanRune, text)
		}
		if spaced {
			text = chinese.ReplaceAllString(text, " $0 ")
		}
		if unaccented {
			text = stripAccents(text)
		}
		if lowercase {
			text = strings.ToLower(lowerFirst.Replace(text))
		}
		return text
	}
}

// lowerFirst has the one capital whose lower case is two characters, and the
// capitals that Unicode 16 gave to existing letters.
var lowerFirst = strings.NewReplacer("\u0130", "i\u0307", "\uA7CB", "\u0264", "\uA7DC", "\u019B")

func cleanRune(r rune) rune {
	switch {
	case r == '\t' || r == '\n' || r == '\r':
		return ' '
	case r == utf8.RuneError || isControl(r):
		return -1
	case unicode.IsSpace(r):
		return ' '
	}
	return r
}

// chinese has the ranges that Hugging Face uses, whose sixth starts 256 code
// points into its Unicode block.
var chinese = regexp.MustCompile(`[\x{3400}-\x{4DBF}\x{4E00}-\x{9FFF}\x{F900}-\x{FAFF}` +
	`\x{20000}-\x{2A6DF}\x{2A700}-\x{2B81F}\x{2B920}-\x{2CEAF}\x{2F800}-\x{2FA1F}]`)

func stripAccents(text string) string {
	return strings.Map(func(r rune) rune {
		if isAccent(r) {
			return -1
		}
		return r
	}, norm.NFD.String(text))
}
