package coach

import (
	"cmp"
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

// recombined adds each of the beams' edits by itself, and the most usual of them together. Beams differ little,
// so a good edit often comes only beside a bad one. An edit keeps the log probability of its best beam.
func (c Coach) recombined(choice onnx.Choice) onnx.Choice {
	source, seen := strings.Fields(typed(choice)), map[string]bool{}
	var splices, together []splice
	for i, text := range choice.Texts {
		words := strings.Fields(text)
		for _, g := range metrics.Gaps(source, words) {
			s := splice{from: g.From, to: g.To, words: strings.Join(words[g.Start:g.End], " "), logProb: choice.LogProbs[i]}
			alone := spliced(source, s)
			if !seen[alone] && c.plausible(choice.Source, alone) {
				s.chance = c.Chances.Least(choice.Source, alone)
				splices = append(splices, s)
			}
			seen[alone] = true
		}
	}
	slices.SortStableFunc(splices, func(a, b splice) int { return cmp.Compare(b.chance, a.chance) })
	more := onnx.Choice{Source: choice.Source, Texts: slices.Clone(choice.Texts), LogProbs: slices.Clone(choice.LogProbs)}
	for _, s := range splices {
		more.Texts, more.LogProbs = append(more.Texts, spliced(source, s)), append(more.LogProbs, s.logProb)
		if s.chance >= leastJoined && !slices.ContainsFunc(together, s.touches) {
			together = append(together, s)
			more.Texts, more.LogProbs = append(more.Texts, spliced(source, together...)), append(more.LogProbs, s.logProb)
		}
	}
	return more
}
