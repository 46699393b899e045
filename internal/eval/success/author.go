package success

import (
	"cmp"
	"slices"
	"strings"

	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/schemas"
)

// Author is what a style's pairs show of its writer.
type Author struct {
	lexicon map[string]bool
	gains   map[string]float64 // by word, the share of the pairs whose stylized side gains it
	pads    bool               // whether most pairs that differ only add words
	judge   judge
}

// NewAuthor takes pairs whose stylized sides are the author's own. Its judge learns from none that is held out.
func NewAuthor(pairs []schemas.Pair) *Author {
	a := &Author{lexicon: map[string]bool{}, gains: map[string]float64{}}
	for _, pair := range pairs {
		for _, stem := range stems(pair.Stylized) {
			a.lexicon[stem] = true
		}
		for _, word := range prose.Gained(prose.Plain(pair.Neutral), prose.Plain(pair.Stylized)) {
			a.gains[word] += 1 / float64(len(pairs))
		}
	}
	pairs = slices.DeleteFunc(slices.Clone(pairs), func(p schemas.Pair) bool { return prose.HeldOut(p.Stylized) || prose.Same(p.Neutral, p.Stylized) })
	padded := 0
	for _, pair := range pairs {
		if onlyAdds(prose.Words(prose.Plain(pair.Neutral)), prose.Words(prose.Plain(pair.Stylized))) {
			padded++
		}
	}
	a.pads, a.judge = 2*padded > len(pairs), train(pairs)
	return a
}

// stems parts words at their apostrophes, so that a new possessive is no new word.
func stems(text string) []string {
	return strings.Fields(strings.ReplaceAll(strings.Join(prose.Words(text), " "), "'", " "))
}

// Invents reports whether a rewrite has a word that is in neither its input nor the author's text.
func (a *Author) Invents(input, output string) bool {
	own := stems(input)
	return slices.ContainsFunc(stems(output), func(stem string) bool { return !a.lexicon[stem] && !slices.Contains(own, stem) })
}

// allowed is the greatest share of the outputs that may gain a word: twice the real pairs' share, plus 15 points,
// since a bold rewrite gains common words far more often than a weak teacher's pairs do.
func (a *Author) allowed(word string) float64 { return 2*a.gains[word] + 0.15 }

// Addition is a word, and the shares of the outputs and of the real pairs that gain it.
type Addition struct {
	Word    string  `json:"word"`
	Outputs float64 `json:"outputs"`
	Pairs   float64 `json:"pairs"`
}

// Overused lists the additions that are not allowed, the commonest first. What a single output gains is no habit.
func (a *Author) Overused(inputs, outputs []string) (overused []Addition) {
	counts := map[string]int{}
	for i := range inputs {
		for _, word := range prose.Gained(inputs[i], outputs[i]) {
			counts[word]++
		}
	}
	for word, count := range counts {
		if share := float64(count) / float64(len(inputs)); count > 1 && share > a.allowed(word) {
			overused = append(overused, Addition{word, share, a.gains[word]})
		}
	}
	slices.SortFunc(overused, func(a, b Addition) int { return cmp.Or(cmp.Compare(b.Outputs, a.Outputs), cmp.Compare(a.Word, b.Word)) })
	return overused
}
