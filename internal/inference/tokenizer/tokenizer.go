// Package tokenizer reads Hugging Face tokenizer.json files and gives the same
// ids and decoded text as the tokenizers library.
//
// It covers three families: WordPiece (BERT), byte-level BPE (BART, SmolLM2,
// Qwen, Llama 3) and Unigram with a precompiled character map (T5). Load refuses
// every other component, since a skipped one would feed a model wrong ids without
// any sign of it. There are no offsets or padding.
package tokenizer

import (
	"slices"
	"strings"
)

// A Tokenizer turns text into ids and back. It is safe for concurrent use.
type Tokenizer struct {
	vocabulary

	// The steps of encoding, in order.
	rawTokens        addedTokens
	normalize        normalizer
	normalizedTokens addedTokens
	split            preTokenizer
	model            model
	frame            frame

	special map[string]bool
	decode  decoder
}

// A model cuts one word into vocabulary entries.
type model interface {
	appendIDs(ids []int64, word string) []int64
	unknown() (int64, bool)
}

// Encode returns the ids of text with the special tokens that the model expects
// around it. Invalid UTF-8 is read as U+FFFD.
func (t *Tokenizer) Encode(text string) []int64 {
	ids := make([]int64, 0, len(text)/4+len(t.frame.before)+len(t.frame.after))
	ids = append(ids, t.frame.before...)
	ids = t.appendIDs(ids, text)
	return append(ids, t.frame.after...)
}

// EncodePlain is Encode without the surrounding special tokens. One that is
// spelled out in text is still recognised.
func (t *Tokenizer) EncodePlain(text string) []int64 {
	return t.appendIDs(make([]int64, 0, len(text)/4), text)
}

// EncodePair returns the ids of two texts as one input, each cut to limit tokens, and their type ids.
func (t *Tokenizer) EncodePair(first, second string, limit int) (ids, types []int64) {
	a, b := t.EncodePlain(first), t.EncodePlain(second)
	head := slices.Concat(t.frame.before, a[:min(len(a), limit)], t.frame.between)
	tail := slices.Concat(b[:min(len(b), limit)], t.frame.after)
	return slices.Concat(head, tail), append(make([]int64, len(head)), slices.Repeat([]int64{t.frame.secondType}, len(tail))...)
}

func (t *Tokenizer) appendIDs(ids []int64, text string) []int64 {
	token := func(id int64) { ids = append(ids, id) }
	word := func(word string) { ids = t.model.appendIDs(ids, word) }
	normalized := func(part string) { t.split(part, word) }
	raw := func(part string) { t.normalizedTokens.cut(t.normalize(part), token, normalized) }
	t.rawTokens.cut(strings.ToValidUTF8(text, "\uFFFD"), token, raw)
	return ids
}

// Decode returns the text of ids. It skips special tokens, the unknown token
// among them, and ids outside the vocabulary.
func (t *Tokenizer) Decode(ids []int64) string {
	tokens := make([]string, 0, len(ids))
	for _, id := range ids {
		if token, ok := t.tokens[id]; ok && !t.special[token] {
			tokens = append(tokens, token)
		}
	}
	return t.decode(tokens)
}

// Unknown returns the id that stands for text the vocabulary lacks. It reports
// false for byte-level BPE, which has none.
func (t *Tokenizer) Unknown() (int64, bool) {
	return t.model.unknown()
}
