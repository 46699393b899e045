package tokenizer

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"
)

// metaspace writes spaces as a visible mark that starts the following word, as
// SentencePiece does, and turns them back when decoding.
type metaspace struct {
	mark    string
	prepend bool
	splits  bool
}

func newMetaspace(c component) (metaspace, error) {
	mark, scheme := c.Get("replacement").Str, cmp.Or(c.Get("prepend_scheme").Str, "always")
	if utf8.RuneCountInString(mark) != 1 {
		return metaspace{}, fmt.Errorf("the Metaspace replacement %q is not one character", mark)
	}
	if scheme != "always" && scheme != "never" {
		return metaspace{}, unsupported(fmt.Sprintf("prepend_scheme %q", scheme))
	}
	prepend := scheme == "always" && flag(c, "add_prefix_space", true) // the older form of the scheme
	return metaspace{mark, prepend, flag(c, "split", true)}, nil
}

func (m metaspace) split(text string, word func(string)) {
	text = strings.ReplaceAll(text, " ", m.mark)
	if m.prepend && !strings.HasPrefix(text, m.mark) {
		text = m.mark + text
	}
	for m.splits {
		next := strings.Index(text[1:], m.mark) + 1
		if next == 0 {
			break
		}
		word(text[:next])
		text = text[next:]
	}
	word(text)
}

func (m metaspace) decode(tokens []string) string {
	var out strings.Builder
	for i, token := range tokens {
		space := " "
		if i == 0 && m.prepend {
			space = ""
		}
		out.WriteString(strings.ReplaceAll(token, m.mark, space))
	}
	return out.String()
}
