package portable

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"github.com/idiolect/idiolect/internal/assets"
	"github.com/idiolect/idiolect/internal/config"
	"github.com/idiolect/idiolect/internal/inference"
	"github.com/idiolect/idiolect/internal/model/pretrained"
	"github.com/idiolect/idiolect/internal/model/serving"
	"github.com/idiolect/idiolect/internal/restyle"
	"github.com/idiolect/idiolect/internal/state/dataset"
	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/processors/serve"
	"github.com/idiolect/idiolect/schemas"
)

// Model serves the style of an exported folder, with no home.
type Model struct {
	Packing
	See func(text string, sentences []prose.Rewrite) // is the serve stage's

	style     serving.Style
	generator *restyle.Generator
}

// Open fetches ONNX Runtime if the cache lacks it. What the settings protect is added to what the folder does.
func Open(ctx context.Context, folder string, settings config.Models, protect config.Protect, progress io.Writer) (_ *Model, err error) {
	assets.DisableTelemetry()
	m, models := &Model{}, &pretrained.Models{Cache: assets.Cache{Progress: progress}}
	if m.Packing, err = ReadPacking(folder); err != nil {
		return nil, err
	}
	settings.EmbedModel = cmp.Or(settings.EmbedModel, m.Embedder)
	if len(m.Judge) > 0 && settings.GateNLIModel == "" {
		settings.GateNLIModel, models.PackedNLI = m.JudgeName, filepath.Join(folder, JudgeFolder)
	}
	models.Settings = settings
	if protect, err = protect.Protecting(m.ProtectPatterns, m.ProtectTerms); err != nil {
		return nil, err
	}
	if models.Cache.Dir, err = assets.DefaultDir(); err != nil {
		return nil, err
	}
	var classifier *inference.Classifier
	wait := func() {}
	if len(m.Judge) > 0 {
		wait = models.Anticipate(ctx, schemas.Style{Language: m.Language}, m.Generator)
	}
	m.generator, classifier, err = m.Load(ctx, models, folder)
	if wait(); err != nil {
		return nil, errors.Join(err, models.Close())
	}
	models.Own(m.generator.Close)
	corrections := map[string]string{}
	for _, c := range m.Corrections {
		corrections[dataset.InputID(m.Style, c.Input)] = c.Output
	}
	m.style = serving.Style{
		Models: models, Protected: protect.Protected(),
		Settings: func(context.Context) (schemas.Style, error) {
			return schemas.Style{Name: m.Style, Language: m.Language}, nil
		},
		Classify:   func(context.Context, []string) ([]float64, error) { return nil, nil },
		Correction: func(input string) string { return corrections[dataset.InputID(m.Style, input)] },
	}
	if classifier != nil {
		models.Own(classifier.Close)
		m.style.Classify = classifier.Score
	}
	return m, nil
}

// Restyle implements the serve stage's generators.
func (m *Model) Restyle(ctx context.Context, asked serve.Options, texts []string) (serve.Restyled, error) {
	if asked.Style != m.Style {
		return serve.Restyled{}, nil
	}
	generator := m.Generator
	if len(m.Judge) == 0 && !asked.Verify { // a folder serves with what it holds, and fetches a judge only when it is told to
		generator = pretrained.ByRules(generator)
	}
	return m.style.Restyle(ctx, m.generator, generator, asked, texts)
}

// Transfer takes a request without a style for one in the folder's.
func (m *Model) Transfer(ctx context.Context, requests []schemas.TransferRequest) ([]schemas.TransferResult, error) {
	styled := make([]schemas.TransferRequest, len(requests))
	for i, request := range requests {
		request.Style = cmp.Or(request.Style, m.Style)
		styled[i] = request
	}
	results, err := serve.Processor{Generators: m, See: m.See}.Process(ctx, styled)
	for i := range results {
		if results[i].Error == schemas.ErrorNoModel {
			results[i].Message = fmt.Sprintf("this model has only the style %s: name that, or none", m.Style)
		}
	}
	return results, err
}

// Generators names the one that it serves.
func (m *Model) Generators(context.Context) (map[string]schemas.Checkpoint, error) {
	return map[string]schemas.Checkpoint{m.Style: m.Generator}, nil
}

// Serving has what it protects, and its corrections.
func (m *Model) Serving() serving.Style { return m.style }

// Close frees the models.
func (m *Model) Close() error { return m.style.Models.Close() }
