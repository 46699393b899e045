package synthesize

import (
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/idiolect/idiolect/internal/text/prose"
)

// DenyList is words and phrases. They match whole words, in any case, and Chinese ones match anywhere.
type DenyList []string

// NewDenyList passes over entries that have no letter or digit.
func NewDenyList(entries []string) (list DenyList) {
	for _, entry := range entries {
		if words := spacedWords(entry); strings.TrimSpace(words) != "" {
			list = append(list, words)
		}
	}
	return list
}

// forbids reports whether a text holds an entry.
func (d DenyList) forbids(text string) bool {
	words := spacedWords(text)
	return slices.ContainsFunc(d, func(entry string) bool { return strings.Contains(words, entry) })
}

// spacedWords gives a text's words in lower case, with one space before and after each.
func spacedWords(text string) string {
	return " " + strings.ReplaceAll(strings.Join(prose.Words(norm.NFKC.String(text)), " "), "'", " ") + " "
}
