package tokenizer

import (
	"cmp"
	"strings"
)

// A preTokenizer reports the non-empty words of a non-empty text, in order.
type preTokenizer func(text string, word func(string))

func newPreTokenizer(c component) (preTokenizer, error) {
	switch kind(c) {
	case absent:
		return keepWhole, nil
	case "BertPreTokenizer":
		return chain(splitAtSpace, isolate(isPunctuation)), nil
	case "WhitespaceSplit":
		return splitAtSpace, nil
	case "ByteLevel":
		return newByteLevelSplitter(c), nil
	case "Split":
		return newPatternSplitter(c)
	case "Digits":
		if !c.Get("individual_digits").Bool() {
			return nil, unsupported("Digits without individual_digits")
		}
		return isolate(isDigit), nil
	case "Metaspace":
		m, err := newMetaspace(c)
		return m.split, err
	case "Sequence":
		all := keepWhole
		for _, step := range c.Get("pretokenizers").Array() {
			next, err := newPreTokenizer(step)
			if err != nil {
				return nil, err
			}
			all = chain(all, next)
		}
		return all, nil
	}
	return nil, unsupportedKind(c)
}

// endsInByteLevel reports whether the words of c are spelled in bytes.
func endsInByteLevel(c component) bool {
	if steps := c.Get("pretokenizers").Array(); kind(c) == "Sequence" && len(steps) > 0 {
		return endsInByteLevel(steps[len(steps)-1])
	}
	return kind(c) == "ByteLevel"
}

func keepWhole(text string, word func(string)) { word(text) }

func splitAtSpace(text string, word func(string)) {
	for field := range strings.FieldsSeq(text) {
		word(field)
	}
}

// chain has the second split each word of the first.
func chain(first, second preTokenizer) preTokenizer {
	return func(text string, word func(string)) {
		first(text, func(part string) { second(part, word) })
	}
}

// splitBy takes one word after another off the start of a text.
func splitBy(firstLength func(text string) int) preTokenizer {
	return func(text string, word func(string)) {
		for text != "" {
			n := firstLength(text)
			word(text[:n])
			text = text[n:]
		}
	}
}

// isolate makes a word of each character of a class.
func isolate(alone func(rune) bool) preTokenizer {
	return splitBy(func(text string) int {
		if n := strings.IndexFunc(text, alone); n >= 0 {
			return cmp.Or(n, runeLength(text, 1))
		}
		return len(text)
	})
}
