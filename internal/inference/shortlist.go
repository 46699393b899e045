package inference

import (
	"slices"
	"strings"

	"github.com/idiolect/idiolect/internal/inference/tokenizer"
)

const (
	longestEnding = 3 // the letters that a word may lose to take another ending
	shortestStem  = 3
)

// shortlist finds the tokens that a sentence needs beyond those that the decoder always scores.
// The zero value is for a decoder that scores them all.
type shortlist struct {
	spellings []string           // by token, in lower case and without spaces
	unlisted  map[string][]int64 // by spelling
}

func newShortlist(listed []int64, tok *tokenizer.Tokenizer) (s shortlist) {
	if len(listed) == 0 {
		return s
	}
	s.spellings, s.unlisted = make([]string, tok.Size()), map[string][]int64{}
	for i := range s.spellings {
		token := int64(i)
		s.spellings[i] = strings.ToLower(strings.TrimSpace(tok.Decode([]int64{token})))
		if _, found := slices.BinarySearch(listed, token); !found && s.spellings[i] != "" {
			s.unlisted[s.spellings[i]] = append(s.unlisted[s.spellings[i]], token)
		}
	}
	return s
}

// extra returns the unlisted among a source's tokens and their kin: the same letters in another case, at another
// place in a sentence, or less an ending.
func (s shortlist) extra(source []int64) (tokens []int64) {
	if s.spellings == nil {
		return nil
	}
	for _, token := range source {
		word := s.spellings[token]
		for end := len(word); end == len(word) || end >= max(shortestStem, len(word)-longestEnding); end-- {
			tokens = append(tokens, s.unlisted[word[:end]]...)
		}
	}
	slices.Sort(tokens)
	return slices.Compact(tokens)
}
