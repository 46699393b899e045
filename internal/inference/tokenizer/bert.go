package tokenizer

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// bertNormalizer is BERT's clean-up of text.
type bertNormalizer struct {
	Clean        bool  `json:"clean_text"`
	SpaceChinese bool  `json:"handle_chinese_chars"`
	StripAccents *bool `json:"strip_accents"` // unset follows Lowercase
	Lowercase    bool  `json:"lowercase"`
}

func newBertNormalizer(c *component) (normalizer, error) {
	var n bertNormalizer
	if err := c.into(&n); err != nil {
		return nil, err
	}
	if n.StripAccents == nil {
		n.StripAccents = &n.Lowercase
	}
	return n.normalize, nil
}

func (n bertNormalizer) normalize(text string) string {
	if n.Clean {
		text = strings.Map(cleanRune, text)
	}
	if n.SpaceChinese {
		text = spaceChinese(text)
	}
	if *n.StripAccents {
		text = stripAccents(text)
	}
	if n.Lowercase {
		text = strings.ToLower(lowerFirst.Replace(text))
	}
	return text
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

func spaceChinese(text string) string {
	if !strings.ContainsFunc(text, isChinese) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		if isChinese(r) {
			out.WriteString(" " + string(r) + " ")
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// isChinese has the ranges that Hugging Face uses, whose sixth starts 256 code
// points into its Unicode block.
func isChinese(r rune) bool {
	return 0x3400 <= r && r <= 0x4DBF ||
		0x4E00 <= r && r <= 0x9FFF ||
		0xF900 <= r && r <= 0xFAFF ||
		0x20000 <= r && r <= 0x2A6DF ||
		0x2A700 <= r && r <= 0x2B81F ||
		0x2B920 <= r && r <= 0x2CEAF ||
		0x2F800 <= r && r <= 0x2FA1F
}

func stripAccents(text string) string {
	return strings.Map(func(r rune) rune {
		if isAccent(r) {
			return -1
		}
		return r
	}, norm.NFD.String(text))
}

// splitBert splits at white space and makes each punctuation mark a word.
func splitBert(text string, word func(string)) {
	for field := range strings.FieldsSeq(text) {
		start := 0
		for i, r := range field {
			if !isPunctuation(r) {
				continue
			}
			if start < i {
				word(field[start:i])
			}
			start = i + utf8.RuneLen(r)
			word(field[i:start])
		}
		if start < len(field) {
			word(field[start:])
		}
	}
}
