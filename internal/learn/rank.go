package learn

import (
	"container/heap"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// Shorter sentences have little to restyle. In longer ones a small teacher drops clauses, and the student learns to invent them.
	fewestTokens, mostTokens = 10, 40
	// A rarer token is not a habit of the author's.
	leastCount = 3
)

// Vocabulary numbers its words from the commonest to the rarest, as the usual kinds of tokenizer all do.
type Vocabulary interface {
	EncodePlain(text string) []int64
	Decode(ids []int64) string
	Size() int64
}

// Rank returns the sentences' indexes, the most useful first. A sentence is worth the words in it that the author uses more
// than others do, for each token that it costs. A word is worth less each time it is taken, which keeps the choice varied.
func Rank(sentences []string, vocabulary Vocabulary) []int {
	names, counts := namesIn(sentences), make([]float64, vocabulary.Size())
	queue := make(candidates, len(sentences))
	for i, sentence := range sentences {
		tokens := vocabulary.EncodePlain(strings.Join(slices.DeleteFunc(words(sentence), func(word string) bool { return names[word] }), " "))
		for _, token := range tokens {
			counts[token]++
		}
		slices.Sort(tokens)
		length := float64(max(1, len(vocabulary.EncodePlain(sentence))))
		fit := min(1, length/fewestTokens, mostTokens/length)
		queue[i] = &candidate{index: i, tokens: slices.Compact(tokens), scale: fit * fit / length, worth: math.Inf(1)}
	}
	weights, taken := keyness(counts, vocabulary), make([]float64, len(counts))
	order := make([]int, 0, len(sentences))
	for len(queue) > 0 { // worths only fall, so a best one that is still the best when worked out again is the best of all
		best := queue[0]
		best.worth = 0
		for _, token := range best.tokens {
			best.worth += best.scale * weights[token] / math.Sqrt(1+taken[token])
		}
		if heap.Fix(&queue, 0); queue[0] == best {
			heap.Pop(&queue)
			order = append(order, best.index)
			for _, token := range best.tokens {
				taken[token]++
			}
		}
	}
	return order
}

// keyness is the logarithm of how much commoner each token is here than Zipf's law makes it at its rank, or 0.
// The ranks begin at the first whole word, since a vocabulary may list an alphabet before it.
func keyness(counts []float64, vocabulary Vocabulary) []float64 {
	first, total := len(counts), 0.0
	for token, count := range counts {
		if total += count; count > 0 && token < first && utf8.RuneCountInString(strings.TrimSpace(vocabulary.Decode([]int64{int64(token)}))) > 1 {
			first = token
		}
	}
	weights, harmonic := make([]float64, len(counts)), math.Log(float64(len(counts)))
	for token := first; token < len(counts); token++ {
		if counts[token] >= leastCount {
			weights[token] = max(0, math.Log(counts[token]/total*float64(token-first+1)*harmonic))
		}
	}
	return weights
}

// namesIn finds the words that have a capital within a sentence and never lack it. They are the author's subject, not the style.
func namesIn(sentences []string) map[string]bool {
	names, seen := map[string]bool{}, map[string]bool{}
	for _, sentence := range sentences {
		for i, word := range words(sentence) {
			if seen[word] = true; i > 0 && word != strings.ToLower(word) {
				names[word] = true
			}
		}
	}
	for word := range names {
		names[word] = !seen[strings.ToLower(word)]
	}
	return names
}

func words(sentence string) []string {
	return strings.FieldsFunc(sentence, func(r rune) bool { return !unicode.In(r, unicode.L, unicode.M) })
}

type candidate struct {
	index        int
	tokens       []int64
	scale, worth float64
}

// candidates is a heap with the worthiest on top, and of equals the earliest.
type candidates []*candidate

func (c candidates) Len() int      { return len(c) }
func (c candidates) Swap(i, j int) { c[i], c[j] = c[j], c[i] }
func (c candidates) Less(i, j int) bool {
	return c[i].worth > c[j].worth || c[i].worth == c[j].worth && c[i].index < c[j].index
}
func (c *candidates) Push(x any) { *c = append(*c, x.(*candidate)) }
func (c *candidates) Pop() any {
	last := (*c)[len(*c)-1]
	*c = (*c)[:len(*c)-1]
	return last
}
