package restyle

import (
	"context"
	"slices"

	"github.com/idiolect/idiolect/internal/inference"
)

// compact is a student that is a BART, T5 or mT5 model.
type compact struct {
	codec
	model *inference.Seq2Seq
}

func loadCompact(dir string, c codec) (compact, error) {
	model, err := inference.LoadSeq2Seq(dir, c.Manifest, c.tokenizer)
	return compact{c, model}, err
}

func (c compact) source(style, text string) []int64 {
	return slices.Insert(c.tokenizer.Encode(text), len(c.DecoderPrefix)-1, c.Prefixes[style]...) // after any opening token
}

func (c compact) Fits(style, text string) bool {
	return len(c.source(style, text)) <= c.MaxSourceTokens
}

func (c compact) Propose(ctx context.Context, texts []string, search Search) ([][]Candidate, error) {
	sources := make([][]int64, len(texts))
	for i, text := range texts {
		sources[i] = c.source(search.Style, text)
	}
	hypotheses, err := c.model.Generate(ctx, sources, c.decoding(search))
	return c.candidates(hypotheses), err
}

// Detours finds none, as only an adapter knows its author's words.
func (compact) Detours(_ context.Context, texts []string, _ Search) ([][]Candidate, error) {
	return make([][]Candidate, len(texts)), nil
}

func (c compact) Close() error { return c.model.Close() }
