package restyle

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/internal/text/segment"
)

const (
	familiarFile = "words.txt"
	// Fewer words than the first do not show what a language's common ones are.
	fewestFamiliar, mostFamiliar = 300, 5000
)

// familiar holds the common words of a generator's pairs, by which it tells text in a language that it has not learnt. It is nil if they are not known.
type familiar map[string]bool

// WriteFamiliar adds to a generator's folder the words that more than one of its pairs have, but for names. Each side of a pair is on a line.
func WriteFamiliar(dir string, pairs []string) error {
	counts, capitalised, lower := map[string]int{}, map[string]int{}, map[string]bool{}
	for _, text := range pairs {
		for _, word := range prose.Gained("", text) {
			counts[word]++
		}
		for side := range strings.Lines(text) {
			opening := true
			for field := range strings.FieldsSeq(side) {
				for _, word := range prose.Words(field) {
					if stem, _, _ := strings.Cut(word, "'"); strings.Contains(field, stem) {
						lower[word] = true
					} else if !opening && len(stem) > 1 {
						capitalised[word]++
					}
				}
				opening = segment.Finished(field)
			}
		}
	}
	// A name is never in lower case, and often stands within a sentence. An author's favourite opening seldom does.
	maps.DeleteFunc(counts, func(word string, n int) bool {
		return n < 2 || strings.ContainsFunc(word, unicode.IsDigit) || !lower[word] && 4*capitalised[word] >= n
	})
	if len(counts) < fewestFamiliar {
		return nil
	}
	words := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	return os.WriteFile(filepath.Join(dir, familiarFile), []byte(strings.Join(words[:min(len(words), mostFamiliar)], "\n")+"\n"), 0o644)
}

func readFamiliar(dir string) (familiar, error) {
	text, err := os.ReadFile(filepath.Join(dir, familiarFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	f := familiar{}
	for word := range strings.FieldsSeq(string(text)) {
		f[word] = true
	}
	return f, err
}

// foreign reports a sentence of three words or more, of which at most a quarter are familiar. Numbers and unknown names do not count.
func (f familiar) foreign(sentence string) bool {
	var known, all int
	for i, word := range prose.Words(sentence) {
		stem, _, _ := strings.Cut(word, "'")
		switch {
		case f[word] || len(stem) > 1 && f[stem]:
			known, all = known+1, all+1
		case !strings.ContainsFunc(word, unicode.IsDigit) && (i == 0 || strings.Contains(sentence, stem)):
			all++
		}
	}
	return f != nil && all >= 3 && 4*known <= all
}
