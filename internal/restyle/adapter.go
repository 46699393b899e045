package restyle

import (
	"context"
	"errors"
	"slices"

	"github.com/idiolect/idiolect/internal/inference"
)

// adapter is a student that is a LoRA adapter on a language model.
type adapter struct {
	codec
	model   *inference.Adapter
	release func() error
}

func loadAdapter(dir string, c codec, bases Bases) (adapter, error) {
	base, release, err := bases(c.BaseSHA256)
	if err != nil {
		return adapter{}, err
	}
	model, err := inference.LoadAdapter(dir, c.Manifest, base)
	if err != nil {
		return adapter{}, errors.Join(err, release())
	}
	return adapter{c, model, release}, nil
}

// source is laid out as adapter.py does it.
func (a adapter) source(style, text string) []int64 {
	return slices.Concat(a.Opening, a.Prefixes[style], a.tokenizer.EncodePlain(" "+text), a.Closing)
}

func (a adapter) Fits(style, text string) bool {
	return len(a.source(style, text)) <= a.MaxSourceTokens
}

func (a adapter) Propose(ctx context.Context, texts []string, search Search) ([][]Candidate, error) {
	sources := make([][]int64, len(texts))
	for i, text := range texts {
		sources[i] = a.source(search.Style, text)
	}
	how := a.decoding(search)
	how.Bias = push(a.Odds[""], 1)
	hypotheses, err := a.model.Generate(ctx, sources, how)
	return a.candidates(hypotheses), err
}

func (a adapter) Close() error { return a.release() }
