package mining

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"regexp"
	"strconv"
	"strings"

	"github.com/idiolect/idiolect/internal/text/corpus"
)

var word = regexp.MustCompile(`\p{Han}|[^\PL\p{Han}][^\PL\p{Han}]*|\pN+`)

func wordsOf(text string) []string { return word.FindAllString(strings.ToLower(text), -1) }

// FastText reads, from a file in fastText's text format, the vectors of the words that the corpora have. Other words are passed over.
func FastText(path string, corpora ...[]string) (_ WordVectors, err error) {
	wanted, known := map[string]bool{}, map[string][]float32{}
	for _, texts := range corpora {
		for _, text := range texts {
			for _, w := range wordsOf(text) {
				wanted[w] = true
			}
		}
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the word vectors: %w", err)
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	const remedy = "give a .vec file: a line with the counts of words and dimensions, then a word and its numbers on each line"
	lines := corpus.Lines(file)
	var count, dimensions int
	lines.Scan()
	if _, err := fmt.Sscanf(lines.Text(), "%d %d", &count, &dimensions); err != nil || dimensions < 1 {
		return nil, fmt.Errorf("%s:1 is no header: %s", path, remedy)
	}
	for line := 2; lines.Scan(); line++ {
		w, numbers, _ := strings.Cut(lines.Text(), " ")
		if w = strings.ToLower(w); !wanted[w] || known[w] != nil { // the commonest spelling comes first
			continue
		}
		for field := range strings.FieldsSeq(numbers) {
			if x, err := strconv.ParseFloat(field, 32); err == nil && !math.IsNaN(x) && !math.IsInf(x, 0) {
				known[w] = append(known[w], float32(x))
			}
		}
		if len(known[w]) != dimensions {
			return nil, fmt.Errorf("%s:%d has %d numbers, not %d: %s", path, line, len(known[w]), dimensions, remedy)
		}
	}
	if lines.Err() != nil {
		return nil, fmt.Errorf("%s: %w", path, lines.Err())
	} else if len(known) == 0 {
		return nil, fmt.Errorf("%s has none of the corpora's words: give vectors of their language", path)
	}
	return func(_ context.Context, texts []string) ([][][]float32, error) {
		vectors := make([][][]float32, len(texts))
		for i, text := range texts {
			for _, w := range wordsOf(text) {
				if known[w] != nil {
					vectors[i] = append(vectors[i], known[w])
				}
			}
		}
		return vectors, nil
	}, nil
}
