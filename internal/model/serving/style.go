// Package serving answers for one style: it gives a generator its judges, and puts corrections first.
package serving

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/idiolect/idiolect/internal/model/pretrained"
	"github.com/idiolect/idiolect/internal/model/rerank"
	"github.com/idiolect/idiolect/internal/restyle"
	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/internal/text/spans"
	"github.com/idiolect/idiolect/processors/serve"
	"github.com/idiolect/idiolect/schemas"
)

// Style is what it takes, beside a generator, to restyle in one style. A home and an exported folder each have their own.
type Style struct {
	Models     *pretrained.Models
	Protected  spans.Finder
	Settings   func(context.Context) (schemas.Style, error)
	Classify   func(context.Context, []string) ([]float64, error)
	Correction func(input string) string
	Fallback   func(context.Context, []string) []string // may be nil
}

// Judges are its classifier and embedder, as reranking takes them.
func (s Style) Judges() rerank.Judges {
	return rerank.Judges{Style: s.Classify, Embed: func(ctx context.Context, texts []string) ([][]float32, error) {
		style, err := s.Settings(ctx)
		if err != nil {
			return nil, err
		}
		embedder, err := s.Models.Embedder(ctx, style)
		if err != nil {
			return nil, err
		}
		return embedder.Embed(ctx, texts)
	}}
}

// OptionsOf fills in a request's widths from a checkpoint.
func OptionsOf(m serve.Options, checkpoint schemas.Checkpoint) restyle.Options {
	return restyle.Options{
		Style: m.Style, Beams: cmp.Or(m.Beams, checkpoint.Beams), Candidates: cmp.Or(m.Candidates, checkpoint.Candidates),
		Boldness: m.Boldness, Alternatives: m.Alternatives,
	}
}

// Restyle rewrites texts with a checkpoint's generator.
func (s Style) Restyle(ctx context.Context, generator *restyle.Generator, checkpoint schemas.Checkpoint, asked serve.Options, texts []string) (restyled serve.Restyled, _ error) {
	options := OptionsOf(asked, checkpoint)
	settings, err := s.Settings(ctx)
	if err != nil {
		return restyled, err
	} else if options.Judge, err = s.Models.Judge(ctx, settings, checkpoint); err != nil {
		return restyled, err
	} else if asked.Verify && options.Judge.NLI == nil {
		return restyled, fmt.Errorf("style %s has no NLI model to verify with: set gate.nli_model, or leave verify out", settings.Name)
	}
	options.Rerank, options.Protected, options.Fallback, options.Correction = s.Judges().Choose, s.Protected, s.Fallback, s.Correction
	open := slices.Clone(texts)
	for i, text := range texts {
		if asked.Alternatives <= 1 && s.Correction(text) != "" {
			open[i] = "" // which costs nothing, and is sent nowhere
		}
	}
	rewrites, err := generator.Restyle(ctx, open, options)
	for i, r := range rewrites {
		correction := s.Correction(texts[i])
		if correction != "" {
			r = corrected(r, texts[i], correction, asked.Alternatives)
		}
		result := schemas.TransferResult{Text: r.Texts[0], Checkpoint: checkpoint.ID, Skipped: r.Skipped, Replaced: r.Replaced, Corrected: correction != ""}
		restyled = append(restyled, serve.Result{TransferResult: result, Sentences: r.Sentences})
		if asked.Alternatives > 0 {
			restyled[i].Alternatives = r.Texts
		}
	}
	if err != nil || !asked.Scores {
		return restyled, err
	}
	style, similarity, err := s.Judges().Scores(ctx, texts, restyled.Texts())
	for i := range similarity {
		if restyled[i].Scores = map[string]float64{"similarity": similarity[i]}; style != nil {
			restyled[i].Scores["style"] = style[i]
		}
	}
	return restyled, err
}

// corrected puts the correction of a whole text before the model's rewrites, within the white space of the input.
func corrected(r restyle.Result, input, correction string, alternatives int) restyle.Result {
	texts := []string{strings.Replace(input, strings.TrimSpace(input), correction, 1)}
	for _, text := range r.Texts {
		if len(texts) < alternatives && !prose.Same(text, correction) {
			texts = append(texts, text)
		}
	}
	return restyle.Result{Texts: texts, Sentences: []prose.Rewrite{{Input: input, Text: texts[0], Corrected: true}}}
}
