package tokenizer

import (
	"strings"
	"unicode/utf8"
)

// A preTokenizer reports the non-empty words of a non-empty text, in order.
type preTokenizer func(text string, word func(string))

func newPreTokenizer(c *component) (preTokenizer, error) {
	switch {
	case c == nil:
		return keepWhole, nil
	case c.is("BertPreTokenizer"):
		return splitBert, nil
	case c.is("WhitespaceSplit"):
		return splitAtSpace, nil
	case c.is("ByteLevel"):
		return newByteLevelSplitter(c)
	case c.is("Split"):
		return newPatternSplitter(c)
	case c.is("Digits"):
		return newDigitSplitter(c)
	case c.is("Metaspace"):
		m, err := newMetaspace(c)
		return m.split, err
	case c.is("Sequence"):
		return newPreTokenizerSequence(c)
	}
	return nil, c.unsupported()
}

func keepWhole(text string, word func(string)) { word(text) }

func splitAtSpace(text string, word func(string)) {
	for field := range strings.FieldsSeq(text) {
		word(field)
	}
}

// newDigitSplitter makes each digit a word.
func newDigitSplitter(c *component) (preTokenizer, error) {
	var settings struct {
		Individual bool `json:"individual_digits"`
	}
	if err := c.into(&settings); err != nil {
		return nil, err
	}
	if !settings.Individual {
		return nil, unsupported("Digits without individual_digits")
	}
	return func(text string, word func(string)) {
		for text != "" {
			n := strings.IndexFunc(text, isDigit)
			if n < 0 {
				n = len(text)
			} else if n == 0 {
				_, n = utf8.DecodeRuneInString(text)
			}
			word(text[:n])
			text = text[n:]
		}
	}, nil
}

type preTokenizerSequence struct {
	Steps []*component `json:"pretokenizers"`
}

// endsInByteLevel reports whether the words of c are spelled in bytes.
func endsInByteLevel(c *component) bool {
	var sequence preTokenizerSequence
	if c.is("Sequence") && c.into(&sequence) == nil && len(sequence.Steps) > 0 {
		return endsInByteLevel(sequence.Steps[len(sequence.Steps)-1])
	}
	return c.is("ByteLevel")
}

func newPreTokenizerSequence(c *component) (preTokenizer, error) {
	var settings preTokenizerSequence
	if err := c.into(&settings); err != nil {
		return nil, err
	}
	chain := preTokenizer(keepWhole)
	for _, step := range settings.Steps {
		next, err := newPreTokenizer(step)
		if err != nil {
			return nil, err
		}
		earlier := chain
		chain = func(text string, word func(string)) {
			earlier(text, func(part string) { next(part, word) })
		}
	}
	return chain, nil
}
