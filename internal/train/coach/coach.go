// Package coach chooses what a small generator should learn from: the author's habits in each pair, and the best of its own tries.
package coach

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/idiolect/idiolect/internal/eval/success"
	"github.com/idiolect/idiolect/internal/model/onnx"
	"github.com/idiolect/idiolect/internal/model/rerank"
	"github.com/idiolect/idiolect/internal/text/prose"
)

const (
	// leastGain is how much a try must raise the classifier's probability that the sentence is the author's.
	// That of a plain voice hardly moves, and on a strange subject one good edit leaves it low.
	leastGain       = 0.02
	leastEntailment = 0.7
	// finalists are the tries of a sentence that the slow judges read.
	finalists = 4
	// quota is the part of a word's allowance that the picked tries may use. A greedy decoder makes a habit commoner than it was taught.
	quota = 0.6
	// strainWeight is what a nat of strain takes from a try's worth, which is its mean log probability plus its probability of the style.
	strainWeight = 0.03
	// An edit that is rarer than usualChance adds rarityWeight to a try's strain for each nat by which it is, down to rarestChance.
	// So the author's habits may surprise the language model, and a word that the author seldom chose has to fit.
	usualChance, rarestChance, rarityWeight = 0.3, 0.003, 2
)

// Coach has none of the models that judge style and meaning in an evaluation.
type Coach struct {
	Author     *success.Author
	Precedents Precedents
	Chances    Chances
	Fluency    success.LanguageModel
	Meaning    rerank.Inference
	Classify   func(ctx context.Context, texts []string) ([]float64, error)
}

// Try is a rewrite of a sentence.
type Try struct {
	Source, Text string
	worth        float64
	rarity       float64 // in nats
}

// Pick returns at most one try for each sentence: its best that is more in the style, says the same, reads well, and overuses no word.
// A sentence that has no good try is among those to be left alone, or else nothing would teach against a bad one.
func (c Coach) Pick(ctx context.Context, choices []onnx.Choice) (tries, alone []Try, err error) {
	for _, choice := range choices {
		tries = append(tries, c.tries(choice)...)
	}
	for _, judge := range []func(context.Context, []Try) ([]Try, error){c.styled, c.fluent, c.faithful} {
		if tries, err = judge(ctx, tries); err != nil {
			return nil, nil, err
		}
	}
	for _, choice := range choices {
		if !slices.ContainsFunc(tries, func(try Try) bool { return try.Source == choice.Source }) {
			alone = append(alone, Try{Source: choice.Source, Text: typed(choice)})
		}
	}
	return c.ration(tries, len(choices)), alone, nil
}

// plausible is all that can be told without a model.
func (c Coach) plausible(source, text string) bool {
	return !prose.Same(source, text) && !capitalises(source, text) && !c.Author.Invents(source, text) && c.Precedents.Allow(source, text)
}

// capitalises reports whether a rewrite gives a capital to one of its source's words after the first, as a generator learns to from verse.
func capitalises(source, rewrite string) bool {
	own, words := strings.Fields(source), strings.Fields(rewrite)
	return slices.ContainsFunc(words[min(1, len(words)):], func(word string) bool {
		return !slices.Contains(own, word) && slices.Contains(own, strings.ToLower(word))
	})
}

func sides(tries []Try) (sources, texts []string) {
	for _, try := range tries {
		sources, texts = append(sources, try.Source), append(texts, try.Text)
	}
	return sources, texts
}

// best orders tries by worth, and keeps so many for each sentence.
func best(tries []Try, each int) []Try {
	slices.SortStableFunc(tries, func(a, b Try) int { return cmp.Compare(b.worth, a.worth) })
	taken := map[string]int{}
	return slices.DeleteFunc(tries, func(try Try) bool { taken[try.Source]++; return taken[try.Source] > each })
}

func (c Coach) styled(ctx context.Context, tries []Try) (kept []Try, _ error) {
	sources, texts := sides(tries)
	sources = slices.Compact(slices.Sorted(slices.Values(sources)))
	scores, err := c.Classify(ctx, prose.Each(slices.Concat(texts, sources), prose.Plain))
	if err != nil {
		return nil, err
	}
	for i, try := range tries {
		source, _ := slices.BinarySearch(sources, try.Source)
		if try.worth += scores[i]; scores[i] >= scores[len(texts)+source]+leastGain {
			kept = append(kept, try)
		}
	}
	return best(kept, finalists), nil
}

func (c Coach) fluent(ctx context.Context, tries []Try) (kept []Try, _ error) {
	sources, texts := sides(tries)
	strains, err := success.Strains(ctx, c.Fluency, sources, texts)
	for i, strain := range strains {
		if tries[i].worth -= strainWeight * strain; strain+tries[i].rarity <= success.MostStrain {
			kept = append(kept, tries[i])
		}
	}
	return kept, err
}

func (c Coach) faithful(ctx context.Context, tries []Try) (kept []Try, _ error) {
	sources, texts := sides(tries)
	scores, err := rerank.Mutual(ctx, c.Meaning, sources, texts)
	for i, entailment := range scores {
		if entailment >= leastEntailment {
			kept = append(kept, tries[i])
		}
	}
	return kept, err
}

// ration gives each word to the worthiest tries that add it, until its quota of so many sentences is spent.
func (c Coach) ration(tries []Try, sentences int) (picked []Try) {
	spent, done := map[string]float64{}, map[string]bool{}
	for _, try := range best(tries, finalists) {
		gained := prose.Gained(try.Source, try.Text)
		if done[try.Source] || slices.ContainsFunc(gained, func(word string) bool { return spent[word]+1 > quota*c.Author.Allowed(word)*float64(sentences) }) {
			continue
		}
		for _, word := range gained {
			spent[word]++
		}
		done[try.Source], picked = true, append(picked, try)
	}
	return picked
}
