// Package success decides whether a rewrite is one that a person would use. docs/evaluation.md defines that.
package success

import (
	"context"
	"slices"

	"github.com/idiolect/idiolect/internal/eval/metrics"
	"github.com/idiolect/idiolect/internal/model/rerank"
	"github.com/idiolect/idiolect/internal/text/prose"
)

// MostStrain is the nats by which a fluent rewrite may be less likely than its input. docs/quality.md says how it was chosen.
const MostStrain = 10

// LanguageModel gives each text's negative log probability, and its number of tokens.
type LanguageModel interface {
	Surprise(ctx context.Context, texts []string) (nats []float64, tokens []int, err error)
}

// Jury judges rewrites into one style.
type Jury struct {
	*Author
	Meaning rerank.Inference
	Fluency LanguageModel // tuned on the author
}

// Verdict is on one rewrite.
type Verdict struct {
	Changed    bool // it is no copy
	Meaning    bool // it and its input entail each other
	OwnWords   bool // each word is the input's or the author's
	Fluent     bool
	Authorlike bool // without its overused additions, the judge takes it for the author's, and more so than the input
}

// Succeeds is all of them.
func (v Verdict) Succeeds() bool { return v == Verdict{true, true, true, true, true} }

// Finding is on all of a system's rewrites.
type Finding struct {
	Verdicts []Verdict
	Overused []Addition
}

// Share measures how many of the verdicts something holds for.
func (f Finding) Share(holds func(Verdict) bool) metrics.Measure {
	values := make([]float64, len(f.Verdicts))
	for i, v := range f.Verdicts {
		if holds(v) {
			values[i] = 1
		}
	}
	return metrics.Mean(values)
}

// Judge takes a system's outputs together, since only so does overuse show.
func (j Jury) Judge(ctx context.Context, inputs, outputs []string) (f Finding, _ error) {
	inputs, outputs = prose.Each(inputs, prose.Tidy), prose.Each(outputs, prose.Tidy)
	same, err := rerank.Verify(ctx, j.Meaning, inputs, outputs)
	if err != nil {
		return f, err
	}
	strains, err := Strains(ctx, j.Fluency, inputs, outputs)
	if err != nil {
		return f, err
	}
	inputs, outputs = prose.Each(inputs, prose.Plain), prose.Each(outputs, prose.Plain)
	f.Overused = j.Overused(inputs, outputs)
	for i, input := range inputs {
		before := prose.Words(input)
		likeness := j.Likeness(without(f.Overused, before, prose.Words(outputs[i])))
		f.Verdicts = append(f.Verdicts, Verdict{
			Changed: !prose.Same(input, outputs[i]), Meaning: same[i], OwnWords: !j.Invents(input, outputs[i]),
			Fluent: strains[i] <= MostStrain, Authorlike: likeness >= 0.5 && likeness > j.Likeness(before),
		})
	}
	return f, nil
}

// Strains gives the nats by which each output is less likely than its input.
func Strains(ctx context.Context, model LanguageModel, inputs, outputs []string) ([]float64, error) {
	texts := slices.Compact(slices.Sorted(slices.Values(slices.Concat(inputs, outputs))))
	nats, _, err := model.Surprise(ctx, texts)
	if err != nil {
		return nil, err
	}
	strains := make([]float64, len(inputs))
	for i := range strains {
		before, _ := slices.BinarySearch(texts, inputs[i])
		after, _ := slices.BinarySearch(texts, outputs[i])
		strains[i] = nats[after] - nats[before]
	}
	return strains, nil
}

// without takes overused words out of an output, where they do not line up with its input's.
func without(overused []Addition, input, output []string) (kept []string) {
	done := 0
	for _, g := range metrics.Gaps(input, output) {
		kept, done = append(kept, output[done:g.Start]...), g.End
		for _, word := range output[g.Start:g.End] {
			if !slices.ContainsFunc(overused, func(a Addition) bool { return a.Word == word }) {
				kept = append(kept, word)
			}
		}
	}
	return append(kept, output[done:]...)
}
