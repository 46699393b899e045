package tokenizer

// A normalizer rewrites text before it is split into words.
type normalizer func(text string) string

func newNormalizer(c *component) (normalizer, error) {
	switch {
	case c == nil:
		return func(text string) string { return text }, nil
	case c.is("BertNormalizer"):
		return newBertNormalizer(c)
	case c.is("Precompiled"):
		return newCharsmap(c)
	case c.is("Sequence"):
		return newNormalizerSequence(c)
	}
	return nil, c.unsupported()
}

func newNormalizerSequence(c *component) (normalizer, error) {
	var settings struct {
		Steps []*component `json:"normalizers"`
	}
	err := c.into(&settings)
	if err != nil {
		return nil, err
	}
	steps := make([]normalizer, len(settings.Steps))
	for i, step := range settings.Steps {
		if steps[i], err = newNormalizer(step); err != nil {
			return nil, err
		}
	}
	return func(text string) string {
		for _, step := range steps {
			text = step(text)
		}
		return text
	}, nil
}
