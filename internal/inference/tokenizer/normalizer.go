package tokenizer

import (
	"cmp"
	"regexp"
	"strings"
	"unicode"
)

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
	case c.is("NFC"):
		return composeNFC, nil
	case c.is("Strip"):
		return newStrip(c)
	case c.is("Replace"):
		return newReplace(c)
	case c.is("Sequence"):
		return newNormalizerSequence(c)
	}
	return nil, c.unsupported()
}

func newStrip(c *component) (normalizer, error) {
	var settings struct {
		Left  bool `json:"strip_left"`
		Right bool `json:"strip_right"`
	}
	return func(text string) string {
		if settings.Left {
			text = strings.TrimLeftFunc(text, unicode.IsSpace)
		}
		if settings.Right {
			text = strings.TrimRightFunc(text, unicode.IsSpace)
		}
		return text
	}, c.into(&settings)
}

func newReplace(c *component) (normalizer, error) {
	var settings struct {
		Pattern struct{ Regex, String string }
		Content string
	}
	if err := c.into(&settings); err != nil {
		return nil, err
	}
	pattern, err := regexp.Compile(cmp.Or(settings.Pattern.Regex, regexp.QuoteMeta(settings.Pattern.String)))
	return func(text string) string { return pattern.ReplaceAllLiteralString(text, settings.Content) }, err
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
