package prose

import (
	"slices"
	"strings"
)

// pronouns are the English words for each person. "I" and "we" are one, since a king or a firm says "we".
var pronouns = [...][]string{
	{"i", "me", "my", "mine", "myself", "methinks", "methought", "we", "us", "our", "ours", "ourselves", "let's"},
	{"you", "your", "yours", "yourself", "yourselves", "thou", "thee", "thy", "thine", "thyself", "ye", "prithee"},
	{"he", "him", "his", "himself"},
	{"she", "her", "hers", "herself"},
}

// ShiftsPerson reports whether a rewrite's words mention one person less often than its source's do, and another more often.
func ShiftsPerson(source, rewrite []string) bool {
	var gains [len(pronouns)]int
	for side, words := range [][]string{source, rewrite} {
		for _, word := range words {
			stem, _, _ := strings.Cut(word, "'")
			for person, own := range pronouns {
				if slices.Contains(own, word) || slices.Contains(own, stem) {
					gains[person] += 2*side - 1
				}
			}
		}
	}
	return slices.Min(gains[:]) < 0 && slices.Max(gains[:]) > 0
}
