package tokenizer

import "strings"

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

func newPreTokenizerSequence(c *component) (preTokenizer, error) {
	var settings struct {
		Steps []*component `json:"pretokenizers"`
	}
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
