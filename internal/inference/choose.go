package inference

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/idiolect/idiolect/internal/meaning"
	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/internal/text/spans"
)

const (
	// boldnessWeight is what changing all the words is worth at full boldness, beside a mean log probability.
	boldnessWeight = 2
	// wordyVocabulary is the fewest tokens among which every common word is one.
	wordyVocabulary = 8000
)

// Choice is a sentence and its candidate rewrites, the best first, with their mean log probabilities.
type Choice struct {
	Source   string
	Texts    []string
	LogProbs []float64
}

func (c *Choice) add(text string, logProb float64) {
	c.Texts, c.LogProbs = append(c.Texts, text), append(c.LogProbs, logProb)
}

// pick keeps the candidates at some places, in that order.
func (c Choice) pick(places []int) Choice {
	picked := Choice{Source: c.Source}
	for _, place := range places {
		picked.add(c.Texts[place], c.LogProbs[place])
	}
	return picked
}

// sound returns each sentence's hypotheses that may be served, and marks the sentences whose likeliest may not.
func (g *Generator) sound(ctx context.Context, sentences []*sentence, hypotheses [][]hypothesis, search Search) ([]Choice, error) {
	choices, likeliest := make([]Choice, len(sentences)), make([]string, len(sentences))
	var sources, rewrites []string
	for i, s := range sentences {
		choices[i].Source = s.unmasked
		for rank, h := range hypotheses[i] {
			text, ok := g.usable(s.masked, h)
			if !ok || slices.Contains(choices[i].Texts, text) || !s.whole(text, search.Protected) || search.Guard && (meaning.Judge{Common: g.common}).Screen(s.unmasked, text) != "" {
				continue
			} else if rank == 0 {
				likeliest[i] = text
			}
			choices[i].add(text, float64(h.score))
			sources, rewrites = append(sources, s.unmasked), append(rewrites, text)
		}
	}
	passed := slices.Repeat([]bool{true}, len(sources))
	if search.Verify != nil && len(sources) > 0 {
		var err error
		if passed, err = search.Verify(ctx, sources, rewrites); err != nil {
			return nil, err
		}
	}
	for i, choice := range choices {
		var kept []int
		for place := range choice.Texts {
			if passed[place] {
				kept = append(kept, place)
			}
		}
		choices[i], passed = choice.pick(kept), passed[len(choice.Texts):]
		sentences[i].replaced = sentences[i].replaced || len(kept) == 0 || choices[i].Texts[0] != likeliest[i]
	}
	return choices, nil
}

// whole reports whether a rewrite can take the sentence's tags, and then has all its protected spans and no others.
func (s *sentence) whole(rewrite string, protected spans.Finder) bool {
	dressed, ok := s.dressed(rewrite)
	return ok && (dressed == s.piece || protected.Keeps(s.piece, dressed))
}

// looping reports whether an output that has outgrown its source already has a loop that the guard would refuse.
func (g *Generator) looping(source, output []int64) bool {
	return len(output) > len(source) && meaning.StartsLooping(g.tokenizer.Decode(source), g.tokenizer.Decode(output))
}

// common reports whether a word in lower case is one token, as names seldom are.
func (g *Generator) common(word string) bool {
	return !g.wordy || len(g.tokenizer.EncodePlain(" "+strings.ToLower(word))) == 1
}

// lean weighs each candidate by how much it changes, and orders them again. To a timid search the source itself is a last candidate.
func (c Choice) lean(boldness float64) Choice {
	if boldness < 0 && !slices.Contains(c.Texts, c.Source) {
		c.add(c.Source, slices.Min(c.LogProbs))
	}
	places := make([]int, len(c.Texts))
	for i, text := range c.Texts {
		places[i], c.LogProbs[i] = i, c.LogProbs[i]+boldnessWeight*boldness*prose.Change(c.Source, text)
	}
	slices.SortStableFunc(places, func(a, b int) int { return cmp.Compare(c.LogProbs[b], c.LogProbs[a]) })
	return c.pick(places)
}

// ranked puts one candidate first, and leaves out any that differs from an earlier one only in case and punctuation.
func (c Choice) ranked(best int) (texts []string) {
	for _, text := range slices.Concat(c.Texts[best:best+1], c.Texts) {
		if !slices.ContainsFunc(texts, func(earlier string) bool { return prose.Same(earlier, text) }) {
			texts = append(texts, text)
		}
	}
	return texts
}

var gapByChinese = regexp.MustCompile(` ?([\p{Han}\x{3000}-\x{303f}\x{ff00}-\x{ffef}“”‘’…—]) ?`)

// usable refuses a hypothesis that loops, says nothing, is garbled or mishandles a placeholder.
func (g *Generator) usable(source masked, h hypothesis) (string, bool) {
	if unknown, has := g.tokenizer.Unknown(); !h.ended || has && slices.Contains(h.tokens, unknown) {
		return "", false
	}
	text := singleSpaced(g.tokenizer.Decode(h.tokens))
	if g.model.SpacesChinese {
		text = gapByChinese.ReplaceAllString(text, "$1")
	}
	if !strings.ContainsFunc(text, unicode.IsLetter) || strings.ContainsRune(text, utf8.RuneError) {
		return "", false
	}
	return source.restore(text)
}
