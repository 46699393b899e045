package restyle

import (
	"context"
	"slices"

	"github.com/idiolect/idiolect/internal/inference"
)

// retryBeams is the width of the second search.
const retryBeams = 4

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

func (c compact) Retry(ctx context.Context, texts []string, search Search) ([][]Candidate, error) {
	if search.Beams >= retryBeams {
		return make([][]Candidate, len(texts)), nil
	}
	search.Beams, search.Sampling = retryBeams, nil
	return c.Propose(ctx, texts, search)
}

func (c compact) Close() error { return c.model.Close() }
