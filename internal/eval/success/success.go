// Package success decides whether a rewrite is one that a person would use. docs/evaluation.md defines that,
// and says how well it agrees with a blind reading.
package success

import (
	"context"
	"math"
	"slices"

	"github.com/idiolect/idiolect/internal/eval/metrics"
	"github.com/idiolect/idiolect/internal/meaning"
	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/internal/text/worddiff"
)

// leastRise is the log odds of being the author's that a rewrite must add to its input's.
const leastRise = math.Ln2

// Judges score rewrites into one style.
type Judges struct {
	*Author
	Meaning meaning.NLI
}

// Verdict is on one rewrite.
type Verdict struct {
	Meaning    bool // it and its input entail each other
	Authorlike bool // without its overused additions, it is nearer to the author than its input, and not just by padding
	OwnWords   bool // each word is the input's or the author's
}

// Succeeds leaves out OwnWords, since a good rewrite often has a word that the author's sample lacks.
func (v Verdict) Succeeds() bool { return v.Meaning && v.Authorlike }

// Finding is on all of a system's rewrites.
type Finding struct {
	Verdicts []Verdict
	Overused []Addition
}

// Share measures how many of the verdicts something holds for.
func (f Finding) Share(holds func(Verdict) bool) metrics.Measure {
	return metrics.Share(f.Verdicts, holds)
}

// Judge takes a system's outputs together, since only so does overuse show.
func (j Judges) Judge(ctx context.Context, inputs, outputs []string) (f Finding, _ error) {
	inputs, outputs = prose.Each(inputs, prose.Tidy), prose.Each(outputs, prose.Tidy)
	entailment, _, err := j.Meaning.Infer(ctx, slices.Concat(inputs, outputs), slices.Concat(outputs, inputs))
	if err != nil {
		return f, err
	}
	inputs, outputs = prose.Each(inputs, prose.Plain), prose.Each(outputs, prose.Plain)
	f.Overused = j.Overused(inputs, outputs)
	for i, input := range inputs {
		before, after := prose.Words(input), prose.Words(outputs[i])
		rise := j.judge.logit(features(without(f.Overused, before, after))) - j.judge.logit(features(before))
		f.Verdicts = append(f.Verdicts, Verdict{
			Meaning:    min(entailment[i], entailment[len(inputs)+i]) >= 0.5,
			Authorlike: rise > leastRise && !prose.Same(input, outputs[i]) && (j.pads || !onlyAdds(before, after)),
			OwnWords:   !j.Invents(input, outputs[i]),
		})
	}
	return f, nil
}

// onlyAdds reports whether an output has all of its input's words, in their order.
func onlyAdds(input, output []string) bool {
	return !slices.ContainsFunc(worddiff.Gaps(input, output), func(g worddiff.Gap) bool { return g.From < g.To })
}

// without takes overused words out of an output, where they do not line up with its input's.
func without(overused []Addition, input, output []string) (kept []string) {
	done := 0
	for _, g := range worddiff.Gaps(input, output) {
		kept, done = append(kept, output[done:g.Start]...), g.End
		for _, word := range output[g.Start:g.End] {
			if !slices.ContainsFunc(overused, func(a Addition) bool { return a.Word == word }) {
				kept = append(kept, word)
			}
		}
	}
	return append(kept, output[done:]...)
}
