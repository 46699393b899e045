package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"github.com/idiolect/idiolect/internal/config"
	"github.com/idiolect/idiolect/internal/inference"
	"github.com/idiolect/idiolect/internal/model/assets"
	"github.com/idiolect/idiolect/internal/restyle"
	"github.com/idiolect/idiolect/internal/state"
	"github.com/idiolect/idiolect/processors/serve"
	"github.com/idiolect/idiolect/schemas"
)

// Portable serves the style of an exported folder, with no home.
type Portable struct {
	Packing
	voice     voice
	generator *restyle.Generator
}

// OpenPortable fetches ONNX Runtime if the cache lacks it. What the settings protect is added to what the folder does.
func OpenPortable(ctx context.Context, folder string, settings config.Config, progress io.Writer) (_ *Portable, err error) {
	assets.DisableTelemetry()
	p, library := &Portable{}, &Library{Cache: assets.Cache{Progress: progress}}
	if p.Packing, err = ReadPacking(folder); err != nil {
		return nil, err
	}
	settings.EmbedModel = cmp.Or(settings.EmbedModel, p.Embedder)
	if len(p.Judge) > 0 && settings.GateNLIModel == "" {
		settings.GateNLIModel, library.packedNLI = p.JudgeName, filepath.Join(folder, judgeFolder)
	}
	if library.Config, err = settings.Protecting(p.ProtectPatterns, p.ProtectTerms); err != nil {
		return nil, err
	}
	if library.Cache.Dir, err = assets.DefaultDir(); err != nil {
		return nil, err
	}
	if err := library.Runtime(ctx); err != nil {
		return nil, err
	}
	if p.generator, err = library.unpacked(ctx, folder); err != nil {
		return nil, err
	}
	library.Own(p.generator.Close)
	corrections := map[string]string{}
	for _, c := range p.Corrections {
		corrections[state.InputID(p.Style, c.Input)] = c.Output
	}
	p.voice = voice{
		library: library,
		style: func(context.Context) (schemas.Style, error) {
			return schemas.Style{Name: p.Style, Language: p.Language}, nil
		},
		classify:   func(context.Context, []string) ([]float64, error) { return nil, nil },
		correction: func(input string) string { return corrections[state.InputID(p.Style, input)] },
	}
	if p.Classifier.ID != "" {
		classifier, err := inference.LoadClassifier(filepath.Join(folder, schemas.KindClassifier))
		if err != nil {
			return nil, errors.Join(err, library.Close())
		}
		library.Own(classifier.Close)
		p.voice.classify = classifier.Score
	}
	return p, nil
}

// Restyle implements the serve stage's generators.
func (p *Portable) Restyle(ctx context.Context, manner serve.Manner, texts []string) (serve.Restyled, error) {
	if manner.Style != p.Style {
		return serve.Restyled{}, nil
	}
	generator := p.Generator
	if len(p.Judge) == 0 && !manner.Verify { // a folder serves with what it holds, and fetches a judge only when it is told to
		generator.Settings = map[string]string{checkModel: noModel}
	}
	return p.voice.restyle(ctx, p.generator, generator, manner, texts)
}

// Transfer takes a request without a style for one in the folder's.
func (p *Portable) Transfer(ctx context.Context, requests []schemas.TransferRequest) ([]schemas.TransferResult, error) {
	styled := make([]schemas.TransferRequest, len(requests))
	for i, request := range requests {
		request.Style = cmp.Or(request.Style, p.Style)
		styled[i] = request
	}
	results, err := serve.Processor{Generators: p}.Process(ctx, styled)
	for i := range results {
		if results[i].Error == schemas.ErrorNoModel {
			results[i].Message = fmt.Sprintf("this model has only the style %s: name that, or none", p.Style)
		}
	}
	return results, err
}

// Generators names the one that it serves.
func (p *Portable) Generators(context.Context) (map[string]schemas.Checkpoint, error) {
	return map[string]schemas.Checkpoint{p.Style: p.Generator}, nil
}

// Close frees the models.
func (p *Portable) Close() error { return p.voice.library.Close() }
