package model

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/idiolect/idiolect/internal/model/rerank"
	"github.com/idiolect/idiolect/internal/restyle"
	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/processors/serve"
	"github.com/idiolect/idiolect/schemas"
)

// voice is what it takes, beside a generator, to restyle in one style. A home and an exported folder each have their own.
type voice struct {
	library    *Library
	style      func(context.Context) (schemas.Style, error)
	classify   func(context.Context, []string) ([]float64, error)
	correction func(input string) string
	fallback   func(context.Context, []string) []string // may be nil
}

func (v voice) judges() rerank.Judges {
	return rerank.Judges{Style: v.classify, Embed: func(ctx context.Context, texts []string) ([][]float32, error) {
		style, err := v.style(ctx)
		if err != nil {
			return nil, err
		}
		embedder, err := v.library.Embedder(ctx, style)
		if err != nil {
			return nil, err
		}
		return embedder.Embed(ctx, texts)
	}}
}

// optionsOf fills in a manner's widths from a checkpoint.
func optionsOf(m serve.Manner, checkpoint schemas.Checkpoint) restyle.Options {
	return restyle.Options{
		Style: m.Style, Beams: cmp.Or(m.Beams, checkpoint.Beams), Candidates: cmp.Or(m.Candidates, checkpoint.Candidates),
		Boldness: m.Boldness, Alternatives: m.Alternatives,
	}
}

func (v voice) restyle(ctx context.Context, generator *restyle.Generator, checkpoint schemas.Checkpoint, manner serve.Manner, texts []string) (restyled serve.Restyled, _ error) {
	options := optionsOf(manner, checkpoint)
	settings, err := v.style(ctx)
	if err != nil {
		return restyled, err
	} else if options.Judge, err = v.library.Judge(ctx, settings, checkpoint); err != nil {
		return restyled, err
	} else if manner.Verify && options.Judge.NLI == nil {
		return restyled, fmt.Errorf("style %s has no NLI model to verify with: set gate.nli_model, or leave verify out", settings.Name)
	}
	options.Rerank, options.Protected, options.Fallback = v.judges().Choose, v.library.Config.Protected(), v.fallback
	open := slices.Clone(texts)
	for i, text := range texts {
		if manner.Alternatives <= 1 && v.correction(text) != "" {
			open[i] = "" // which costs nothing, and is sent nowhere
		}
	}
	rewrites, err := generator.Restyle(ctx, open, options)
	for i, r := range rewrites {
		correction := v.correction(texts[i])
		if correction != "" {
			r = corrected(r, texts[i], correction, manner.Alternatives)
		}
		restyled = append(restyled, schemas.TransferResult{Text: r.Texts[0], Checkpoint: checkpoint.ID, Skipped: r.Skipped, Replaced: r.Replaced, Corrected: correction != ""})
		if manner.Alternatives > 0 {
			restyled[i].Alternatives = r.Texts
		}
	}
	if err != nil || !manner.Scores {
		return restyled, err
	}
	style, similarity, err := v.judges().Scores(ctx, texts, restyled.Texts())
	for i := range similarity {
		if restyled[i].Scores = map[string]float64{"similarity": similarity[i]}; style != nil {
			restyled[i].Scores["style"] = style[i]
		}
	}
	return restyled, err
}

// corrected puts a correction before the model's rewrites, within the white space of the input.
func corrected(r restyle.Result, input, correction string, alternatives int) restyle.Result {
	texts := []string{strings.Replace(input, strings.TrimSpace(input), correction, 1)}
	for _, text := range r.Texts {
		if len(texts) < alternatives && !prose.Same(text, correction) {
			texts = append(texts, text)
		}
	}
	return restyle.Result{Texts: texts}
}
