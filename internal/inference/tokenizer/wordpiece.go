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

func newWordPiece(c *component) (model, vocabulary, error) {
	var settings struct {
		Vocab    map[string]int64 `json:"vocab"`
		Unknown  string           `json:"unk_token"`
		Prefix   string           `json:"continuing_subword_prefix"`
		MaxChars int              `json:"max_input_chars_per_word"`
	}
	if err := c.into(&settings); err != nil {
		return nil, vocabulary{}, err
	}
	unknownID, ok := settings.Vocab[settings.Unknown]
	if !ok {
		return nil, vocabulary{}, fmt.Errorf("unk_token %q is not in the vocabulary", settings.Unknown)
	}
	m := &wordPiece{unknownID: unknownID, maxChars: settings.MaxChars}
	for token, id := range settings.Vocab {
		m.first.insert(token, id)
		if rest, ok := strings.CutPrefix(token, settings.Prefix); ok {
			m.continuing.insert(rest, id)
		}
	}
	return m, newVocabulary(settings.Vocab), nil
}

func (m *wordPiece) unknown() (int64, bool) { return m.unknownID, true }

func (m *wordPiece) appendIDs(ids []int64, word string) []int64 {
	if utf8.RuneCountInString(word) > m.maxChars {
		return append(ids, m.unknownID)
	}
	start := len(ids)
	for pieces := &m.first; word != ""; pieces = &m.continuing {
		length, id := 0, int64(0)
		for n, candidate := range pieces.prefixes(word) {
			length, id = n, candidate
		}
		if length == 0 {
			return append(ids[:start], m.unknownID)
		}
		ids, word = append(ids, id), word[length:]
	}
	return ids
}
