package tokenizer

import (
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

func newMetaspace(c *component) (metaspace, error) {
	settings := struct {
		Replacement    string `json:"replacement"`
		AddPrefixSpace bool   `json:"add_prefix_space"` // the older form of PrependScheme
		PrependScheme  string `json:"prepend_scheme"`
		Split          bool   `json:"split"`
	}{AddPrefixSpace: true, PrependScheme: "always", Split: true}
	if err := c.into(&settings); err != nil {
		return metaspace{}, err
	}
	if utf8.RuneCountInString(settings.Replacement) != 1 {
		return metaspace{}, fmt.Errorf("the Metaspace replacement %q is not one character", settings.Replacement)
	}
	if settings.PrependScheme != "always" && settings.PrependScheme != "never" {
		return metaspace{}, unsupported(fmt.Sprintf("prepend_scheme %q", settings.PrependScheme))
	}
	return metaspace{
		mark:    settings.Replacement,
		prepend: settings.AddPrefixSpace && settings.PrependScheme == "always",
		splits:  settings.Split,
	}, nil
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
