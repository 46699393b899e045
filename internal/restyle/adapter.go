package restyle

import (
	"context"
	"errors"
	"slices"

	"github.com/idiolect/idiolect/internal/inference"
	"github.com/idiolect/idiolect/internal/text/prose"
)

// In nats. docs/restyling.md has how they were chosen.
const (
	doubtAllowed, doubtPerToken = 4, 0.3
	leastLogProb                = -4 // of any one token
	leastRise                   = 1
)

// adapter is a student that is a LoRA adapter on a language model.
type adapter struct {
	codec
	model   Engine
	release func() error
}

// Engine runs one adapter, in this process or in another.
type Engine interface {
	Generate(ctx context.Context, sources [][]int64, how inference.Decoding) ([][]inference.Hypothesis, error)
	Walk(ctx context.Context, sources [][]int64, guides []inference.Guide) error
}

// Engines lends one for an adapter's folder, until release is called.
type Engines func(dir string, m inference.Manifest) (_ Engine, release func() error, _ error)

// Bases lends the base whose weights have a SHA-256 sum, until release is called.
type Bases func(sum string) (base *inference.Base, release func() error, err error)

// Engine runs an adapter in this process.
func (b Bases) Engine(dir string, m inference.Manifest) (Engine, func() error, error) {
	base, release, err := b(m.BaseSHA256)
	if err != nil {
		return nil, nil, err
	}
	model, err := inference.LoadAdapter(dir, m, base)
	if err != nil {
		return nil, nil, errors.Join(err, release())
	}
	return model, release, nil
}

func loadAdapter(dir string, c codec, engines Engines) (adapter, error) {
	model, release, err := engines(dir, c.Manifest)
	return adapter{c, model, release}, err
}

// source is laid out as adapter.py does it.
func (a adapter) source(style, text string) []int64 {
	return slices.Concat(a.Opening, a.Prefixes[style], a.tokenizer.EncodePlain(" "+text), a.Closing)
}

func (a adapter) odds(style string) map[int64]float32 {
	if len(a.Prefixes) == 0 {
		return a.Odds[""]
	}
	return a.Odds[style]
}

func (a adapter) Fits(style, text string) bool {
	return len(a.source(style, text)) <= a.MaxSourceTokens
}

func (a adapter) Propose(ctx context.Context, texts []string, search Search) ([][]Candidate, error) {
	sources := make([][]int64, len(texts))
	for i, text := range texts {
		sources[i] = a.source(search.Style, text)
	}
	how, odds := a.decoding(search), a.odds(search.Style)
	if search.Beams > 1 { // what a student writes unasked is its truest
		how.Bias = push(odds, beamPush, search.Boldness)
	}
	hypotheses, err := a.model.Generate(ctx, sources, how)
	candidates := a.candidates(hypotheses)
	for i := 0; search.Guarded && i < len(candidates); i++ {
		for j, h := range hypotheses[i] {
			if doubted(h) {
				candidates[i][j].Text = ""
			}
		}
		if search.Boldness >= 0 {
			candidates[i] = a.withoutIdle(texts[i], candidates[i], odds)
		}
	}
	return candidates, err
}

// doubted reports a rewrite that the student itself finds unlikely. Those are most of the broken ones, which the judge of meaning does not see.
func doubted(h inference.Hypothesis) bool {
	return slices.Min(h.LogProbs) < leastLogProb || sum(h.LogProbs) < -(doubtAllowed+doubtPerToken*float32(len(h.LogProbs)))
}

func sum(values []float32) (total float32) {
	for _, value := range values {
		total += value
	}
	return total
}

// withoutIdle drops the candidates that are no nearer to the author than their source: they risk its meaning for nothing.
// The odds cannot see word order, so one that only moves words stays, if the student prefers it to a copy.
func (a adapter) withoutIdle(source string, candidates []Candidate, odds map[int64]float32) []Candidate {
	voice := func(text string) float32 { return authorlike(odds, a.tokenizer.EncodePlain(" "+text)) }
	words := func(text string) []string { return slices.Sorted(slices.Values(prose.Words(text))) }
	ownVoice, ownWords, copied := voice(source), words(source), false
	return slices.DeleteFunc(candidates, func(c Candidate) bool {
		switch {
		case c.Text == "":
			return copied
		case prose.Same(source, c.Text):
			copied = true
			return true
		}
		return voice(c.Text)-ownVoice < leastRise && (copied || !slices.Equal(ownWords, words(c.Text)))
	})
}

func (a adapter) Close() error { return a.release() }
