package tokenizer

import (
	"fmt"
	"strings"
	"unicode"
)

// An addedToken is matched in the text as a whole, before the model sees it.
type addedToken struct {
	id                    int64
	stripLeft, stripRight bool
}

type addedTokens struct{ trie[addedToken] }

func (t *Tokenizer) addTokens(tokens []component) error {
	t.special = map[string]bool{}
	for _, c := range tokens {
		content := c.Get("content").Str
		if c.Get("single_word").Bool() {
			return unsupported(fmt.Sprintf("single_word on %q", content))
		}
		id, known := t.ids[content]
		if !known {
			id = c.Get("id").Int()
		}
		t.add(content, id)
		t.special[content] = t.special[content] || c.Get("special").Bool()
		token := addedToken{id, c.Get("lstrip").Bool(), c.Get("rstrip").Bool()}
		if c.Get("normalized").Bool() {
			t.normalizedTokens.insert(t.normalize(content), token)
		} else {
			t.rawTokens.insert(content, token)
		}
	}
	return nil
}

// cut reports, in order, the leftmost longest added tokens in text and the
// non-empty parts between them.
func (a *addedTokens) cut(text string, token func(id int64), between func(part string)) {
	done := 0
	for at := 0; at < len(text); {
		length, match := a.longest(text[at:])
		if length == 0 {
			at++
			continue
		}
		part := text[done:at]
		if match.stripLeft {
			part = strings.TrimRightFunc(part, unicode.IsSpace)
		}
		if part != "" {
			between(part)
		}
		token(match.id)
		at += length
		if match.stripRight {
			at = len(text) - len(strings.TrimLeftFunc(text[at:], unicode.IsSpace))
		}
		done = at
	}
	if done < len(text) {
		between(text[done:])
	}
}
