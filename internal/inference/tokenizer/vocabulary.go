package tokenizer

// A vocabulary maps tokens to ids and back.
type vocabulary struct {
	ids    map[string]int64
	tokens map[int64]string
}

func newVocabulary(ids map[string]int64) vocabulary {
	v := vocabulary{make(map[string]int64, len(ids)), make(map[int64]string, len(ids))}
	for token, id := range ids {
		v.add(token, id)
	}
	return v
}

// Size is one more than the highest id.
func (v vocabulary) Size() (size int64) {
	for id := range v.tokens {
		size = max(size, id+1)
	}
	return size
}

func (v vocabulary) add(token string, id int64) {
	v.ids[token] = id
	v.tokens[id] = token
}
