package restyle

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/idiolect/idiolect/internal/inference"
	"github.com/idiolect/idiolect/internal/inference/tokenizer"
	"github.com/idiolect/idiolect/internal/meaning"
)

var gapByChinese = regexp.MustCompile(` ?([\p{Han}\x{3000}-\x{303f}\x{ff00}-\x{ffef}“”‘’…—]) ?`)

// codec is what both kinds of student in this process do between tokens and text.
type codec struct {
	inference.Manifest
	tokenizer *tokenizer.Tokenizer
}

func (c codec) decoding(search Search) inference.Decoding {
	how := inference.Decoding{Beams: search.Beams, Sampling: search.Sampling}
	if search.Guarded && search.Sampling == nil {
		how.Lost = c.looping
	}
	return how
}

// looping reports whether an output that has outgrown its source already has a loop that the judge would refuse.
func (c codec) looping(source, output []int64) bool {
	return len(output) > len(source) && meaning.StartsLooping(c.tokenizer.Decode(source), c.tokenizer.Decode(output))
}

func (c codec) candidates(hypotheses [][]inference.Hypothesis) [][]Candidate {
	candidates := make([][]Candidate, len(hypotheses))
	for i, own := range hypotheses {
		for _, h := range own {
			candidates[i] = append(candidates[i], Candidate{c.text(h), float64(h.Score)})
		}
	}
	return candidates
}

// text is empty for a hypothesis that loops, says nothing or is garbled.
func (c codec) text(h inference.Hypothesis) string {
	if unknown, has := c.tokenizer.Unknown(); !h.Ended || has && slices.Contains(h.Tokens, unknown) {
		return ""
	}
	text := singleSpaced(c.tokenizer.Decode(h.Tokens))
	if c.SpacesChinese {
		text = gapByChinese.ReplaceAllString(text, "$1")
	}
	if !strings.ContainsFunc(text, unicode.IsLetter) || strings.ContainsRune(text, utf8.RuneError) {
		return ""
	}
	return text
}
