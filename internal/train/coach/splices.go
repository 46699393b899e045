package coach

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/idiolect/idiolect/internal/eval/metrics"
	"github.com/idiolect/idiolect/internal/model/onnx"
	"github.com/idiolect/idiolect/internal/text/prose"
)

// leastJoined is the chance that an edit needs to be tried together with others.
const leastJoined = 0.03

// splice is one of a beam's edits: these words in place of the source's from one place up to another.
type splice struct {
	from, to        int
	words           string
	logProb, chance float64
}

func (s splice) touches(other splice) bool { return other.from <= s.to && s.from <= other.to }

func spliced(source []string, splices ...splice) string {
	words := slices.Clone(source)
	for _, s := range slices.SortedFunc(slices.Values(splices), func(a, b splice) int { return cmp.Compare(b.from, a.from) }) {
		words = slices.Replace(words, s.from, s.to, strings.Fields(s.words)...)
	}
	return strings.Join(words, " ")
}

// typed is a choice's source, without a first capital or a final stop if its best beam has none. Some authors write so.
func typed(choice onnx.Choice) string {
	if len(choice.Texts) == 0 {
		return choice.Source
	}
	beam := choice.Texts[0]
	source := strings.TrimSuffix(choice.Source, prose.LostStop(choice.Source, beam))
	if _, size := utf8.DecodeRuneInString(source); beam != capitalised(beam) {
		return strings.ToLower(source[:size]) + source[size:]
	}
	return source
}

// tries are the plausible ones of a choice's beams, of each of their edits by itself, and of the most usual edits together.
// Beams differ little, so a good edit often comes only beside a bad one.
func (c Coach) tries(choice onnx.Choice) (all []Try) {
	add := func(text string, logProb, chance float64) {
		if !slices.ContainsFunc(all, func(try Try) bool { return prose.Same(try.Text, text) }) {
			rarity := rarityWeight * max(0, math.Log(usualChance/max(rarestChance, chance)))
			all = append(all, Try{choice.Source, text, logProb - strainWeight*rarity, rarity})
		}
	}
	offer := func(text string, logProb float64) {
		if c.plausible(choice.Source, text) {
			add(text, logProb, c.Chances.Least(choice.Source, text))
		}
	}
	for i, text := range choice.Texts {
		offer(text, choice.LogProbs[i])
	}
	source := strings.Fields(typed(choice))
	var together []splice
	for _, s := range c.splices(choice, source) {
		add(spliced(source, s), s.logProb, s.chance)
		if s.chance >= leastJoined && !slices.ContainsFunc(together, s.touches) {
			if together = append(together, s); len(together) > 1 {
				offer(spliced(source, together...), s.logProb)
			}
		}
	}
	return all
}

// splices are the beams' edits that are plausible alone, the most usual first. An edit keeps the log probability of its best beam.
func (c Coach) splices(choice onnx.Choice, source []string) (all []splice) {
	seen := map[string]bool{}
	for i, text := range choice.Texts {
		words := strings.Fields(text)
		for _, g := range metrics.Gaps(source, words) {
			s := splice{from: g.From, to: g.To, words: strings.Join(words[g.Start:g.End], " "), logProb: choice.LogProbs[i]}
			alone := spliced(source, s)
			if !seen[alone] && c.plausible(choice.Source, alone) {
				s.chance = c.Chances.Least(choice.Source, alone)
				all = append(all, s)
			}
			seen[alone] = true
		}
	}
	slices.SortStableFunc(all, func(a, b splice) int { return cmp.Compare(b.chance, a.chance) })
	return all
}
