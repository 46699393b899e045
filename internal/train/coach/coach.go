// Package coach picks, among a generator's own tries, those that it should learn from.
package coach

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/idiolect/idiolect/internal/eval/success"
	"github.com/idiolect/idiolect/internal/model/onnx"
	"github.com/idiolect/idiolect/internal/model/rerank"
	"github.com/idiolect/idiolect/internal/text/prose"
)

const (
	leastStyle      = 0.3
	leastEntailment = 0.9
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
}

// Pick returns at most one try for each sentence: its best that is in the style, says the same, reads well, and overuses no word.
// A sentence that has no good try is among those to be left alone, or else nothing would teach against a bad one.
func (c Coach) Pick(ctx context.Context, choices []onnx.Choice) (tries, alone []Try, err error) {
	for _, choice := range choices {
		var own []Try
		for i, text := range choice.Texts {
			if c.plausible(choice.Source, text) && !slices.ContainsFunc(own, func(try Try) bool { return prose.Same(try.Text, text) }) {
				own = append(own, Try{choice.Source, text, choice.LogProbs[i]})
			}
		}
		tries = append(tries, own...)
	}
	for _, judge := range []func(context.Context, []Try) ([]Try, error){c.styled, c.fluent, c.faithful} {
		if tries, err = judge(ctx, tries); err != nil {
			return nil, nil, err
		}
	}
	for _, choice := range choices {
		if !slices.ContainsFunc(tries, func(try Try) bool { return try.Source == choice.Source }) {
			alone = append(alone, Try{Source: choice.Source, Text: choice.Source})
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
	_, texts := sides(tries)
	scores, err := c.Classify(ctx, prose.Each(texts, prose.Plain))
	for i, style := range scores {
		if tries[i].worth += style; style >= leastStyle {
			kept = append(kept, tries[i])
		}
	}
	return best(kept, finalists), err
}

func (c Coach) fluent(ctx context.Context, tries []Try) (kept []Try, _ error) {
	sources, texts := sides(tries)
	strains, err := success.Strains(ctx, c.Fluency, sources, texts)
	for i, strain := range strains {
		strain += rarityWeight * max(0, math.Log(usualChance/max(rarestChance, c.Chances.Least(sources[i], texts[i]))))
		if tries[i].worth -= strainWeight * strain; strain <= success.MostStrain {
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
