package tokenizer

import (
	"cmp"
	"regexp"
	"strings"
	"unicode"
)

// A normalizer rewrites text before it is split into words.
type normalizer func(text string) string

func newNormalizer(c component) (normalizer, error) {
	switch kind(c) {
	case absent:
		return func(text string) string { return text }, nil
	case "BertNormalizer":
		return newBertNormalizer(c), nil
	case "Precompiled":
		return newCharsmap(c)
	case "NFC":
		return composeNFC, nil
	case "Strip":
		return newStrip(c.Get("strip_left").Bool(), c.Get("strip_right").Bool()), nil
	case "Replace":
		content := c.Get("content").Str
		pattern, err := regexp.Compile(cmp.Or(c.Get("pattern.Regex").Str, regexp.QuoteMeta(c.Get("pattern.String").Str)))
		return func(text string) string { return pattern.ReplaceAllLiteralString(text, content) }, err
	case "Sequence":
		return newNormalizerSequence(c.Get("normalizers").Array())
	}
	return nil, unsupportedKind(c)
}

func newStrip(left, right bool) normalizer {
	return func(text string) string {
		if left {
			text = strings.TrimLeftFunc(text, unicode.IsSpace)
		}
		if right {
			text = strings.TrimRightFunc(text, unicode.IsSpace)
		}
		return text
	}
}

func newNormalizerSequence(components []component) (_ normalizer, err error) {
	steps := make([]normalizer, len(components))
	for i, c := range components {
		if steps[i], err = newNormalizer(c); err != nil {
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
