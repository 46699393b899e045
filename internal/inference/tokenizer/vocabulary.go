package tokenizer

import (
	"fmt"
	"strconv"
)

// A vocabulary maps tokens to ids and back.
type vocabulary struct {
	ids    map[string]int64
	tokens map[int64]string
	size   int64
}

// newVocabulary reads an object of ids, or Unigram's list of tokens with their scores.
func newVocabulary(vocab component) (vocabulary, error) {
	v := vocabulary{ids: map[string]int64{}, tokens: map[int64]string{}}
	for key, entry := range vocab.ForEach {
		if vocab.IsArray() {
			v.add(entry.Get("0").Str, key.Int())
		} else if id, err := strconv.ParseInt(entry.Raw, 10, 64); err == nil {
			v.add(key.Str, id)
		} else {
			return v, fmt.Errorf("the token %q has no id", key.Str)
		}
	}
	return v, nil
}

// Size is one more than the highest id.
func (v *vocabulary) Size() int64 { return v.size }

func (v *vocabulary) add(token string, id int64) {
	v.ids[token], v.tokens[id], v.size = id, token, max(v.size, id+1)
}
