package tokenizer

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// wordPiece takes the longest vocabulary entry at each step. A word that it
// cannot finish, or that is too long, is unknown as a whole.
type wordPiece struct {
	first, continuing trie[int64]
	unknownID         int64
	maxChars          int
}

func newWordPiece(c component, ids map[string]int64) (model, error) {
	unknown, prefix := c.Get("unk_token").Str, c.Get("continuing_subword_prefix").Str
	unknownID, ok := ids[unknown]
	if !ok {
		return nil, fmt.Errorf("unk_token %q is not in the vocabulary", unknown)
	}
	m := &wordPiece{unknownID: unknownID, maxChars: int(c.Get("max_input_chars_per_word").Int())}
	for token, id := range ids {
		m.first.insert(token, id)
		if rest, ok := strings.CutPrefix(token, prefix); ok {
			m.continuing.insert(rest, id)
		}
	}
	return m, nil
}

func (m *wordPiece) unknown() (int64, bool) { return m.unknownID, true }

func (m *wordPiece) appendIDs(ids []int64, word string) []int64 {
	if utf8.RuneCountInString(word) > m.maxChars {
		return append(ids, m.unknownID)
	}
	start := len(ids)
	for pieces := &m.first; word != ""; pieces = &m.continuing {
		length, id := pieces.longest(word)
		if length == 0 {
			return append(ids[:start], m.unknownID)
		}
		ids, word = append(ids, id), word[length:]
	}
	return ids
}
