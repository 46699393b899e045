package tokenizer

import (
	"fmt"
	"strings"
	"unicode"
)

// An addedToken is matched in the text as a whole, before the model sees it.
type addedToken struct {
	ID         int64  `json:"id"`
	Content    string `json:"content"`
	Special    bool   `json:"special"`
	Normalized bool   `json:"normalized"`
	SingleWord bool   `json:"single_word"`
	StripLeft  bool   `json:"lstrip"`
	StripRight bool   `json:"rstrip"`
}

func (t *Tokenizer) addTokens(tokens []addedToken) error {
	t.special = map[string]bool{}
	for _, token := range tokens {
		if token.SingleWord {
			return unsupported(fmt.Sprintf("single_word on %q", token.Content))
		}
		if id, ok := t.ids[token.Content]; ok {
			token.ID = id
		}
		t.add(token.Content, token.ID)
		if token.Special {
			t.special[token.Content] = true
		}
		if token.Normalized {
			t.normalizedTokens.trie.insert(t.normalize(token.Content), token)
		} else {
			t.rawTokens.trie.insert(token.Content, token)
		}
	}
	return nil
}

type addedTokens struct {
	trie trie[addedToken]
}

// cut reports, in order, the leftmost longest added tokens in text and the
// non-empty parts between them.
func (a *addedTokens) cut(text string, token func(id int64), between func(part string)) {
	done := 0
	for at := 0; at < len(text); {
		var match addedToken
		length := 0
		for n, candidate := range a.trie.prefixes(text[at:]) {
			length, match = n, candidate
		}
		if length == 0 {
			at++
			continue
		}
		part := text[done:at]
		if match.StripLeft {
			part = strings.TrimRightFunc(part, unicode.IsSpace)
		}
		if part != "" {
			between(part)
		}
		token(match.ID)
		at += length
		if match.StripRight {
			at = len(text) - len(strings.TrimLeftFunc(text[at:], unicode.IsSpace))
		}
		done = at
	}
	if done < len(text) {
		between(text[done:])
	}
}
