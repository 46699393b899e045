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

	"github.com/idiolect/idiolect/internal/eval/metrics"
	"github.com/idiolect/idiolect/internal/text/corpus"
)

var word = regexp.MustCompile(`\p{Han}|[^\PL\p{Han}][^\PL\p{Han}]*|\pN+`)

func wordsOf(text string) []string { return word.FindAllString(strings.ToLower(text), -1) }

// FastText reads, from a file in fastText's text format, the vectors of the words that the corpora have. Other words are passed over.
func FastText(path string, corpora ...[]string) (_ metrics.WordVectors, err error) {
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
	var count, dimensions int
	err = corpus.Lines(file, func(line int, text string) error {
		if line == 1 {
			if _, err := fmt.Sscanf(text, "%d %d", &count, &dimensions); err != nil || dimensions < 1 {
				return fmt.Errorf("%s:1 is no header: %s", path, remedy)
			}
			return nil
		}
		w, numbers, _ := strings.Cut(text, " ")
		if w = strings.ToLower(w); !wanted[w] || known[w] != nil { // the commonest spelling comes first
			return nil
		}
		for field := range strings.FieldsSeq(numbers) {
			if x, err := strconv.ParseFloat(field, 32); err == nil && !math.IsNaN(x) && !math.IsInf(x, 0) {
				known[w] = append(known[w], float32(x))
			}
		}
		if len(known[w]) != dimensions {
			return fmt.Errorf("%s:%d has %d numbers, not %d: %s", path, line, len(known[w]), dimensions, remedy)
		}
		return nil
	})
	if err != nil {
		return nil, err
	} else if dimensions == 0 {
		return nil, fmt.Errorf("%s:1 is no header: %s", path, remedy)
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
