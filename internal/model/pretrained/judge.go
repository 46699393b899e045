package pretrained

import (
	"cmp"
	"context"
	"log/slog"
	"path/filepath"
	"sync"

	"github.com/idiolect/idiolect/internal/meaning"
	"github.com/idiolect/idiolect/schemas"
)

// A generator's settings record, under these names, how its rewrites were checked when it was examined.
const checkModel, checkRules = "check_model", "check_rules"

const noModel = "none"

// ByRules is a generator whose rewrites the rules alone check, unless the settings name an NLI model.
func ByRules(generator schemas.Checkpoint) schemas.Checkpoint {
	generator.Settings = map[string]string{checkModel: noModel}
	return generator
}

// RecordCheck notes in a new generator how this process checks a style's rewrites. A folder of this machine is not noted.
func (m *Models) RecordCheck(style schemas.Style, generator *schemas.Checkpoint) {
	if name := cmp.Or(m.InferenceName(style), noModel); filepath.IsLocal(name) {
		generator.Settings[checkModel] = name
	}
	generator.Settings[checkRules] = meaning.Version
}

// CheckerName is the NLI model of the settings, or else the one that a generator was examined with, or else the language's. It may be empty.
func (m *Models) CheckerName(style schemas.Style, generator schemas.Checkpoint) string {
	if name := cmp.Or(m.Settings.GateNLIModel, generator.Settings[checkModel], m.InferenceName(style)); name != noModel {
		return name
	}
	return ""
}

// Anticipate loads a generator's NLI model on another core, until wait returns. A failure is left for Judge to report.
func (m *Models) Anticipate(ctx context.Context, style schemas.Style, generator schemas.Checkpoint) (wait func()) {
	var loading sync.WaitGroup
	if name := m.CheckerName(style, generator); name != "" {
		loading.Go(func() { _, _ = m.NLI(ctx, name) })
	}
	return loading.Wait
}

// Judge is what a generator's rewrites must pass.
func (m *Models) Judge(ctx context.Context, style schemas.Style, generator schemas.Checkpoint) (*meaning.Judge, error) {
	name := m.CheckerName(style, generator)
	if name != "" {
		nli, err := m.NLI(ctx, name)
		return &meaning.Judge{NLI: nli, Word: nli.Word, Model: name}, err
	}
	if _, said := m.unjudged.LoadOrStore(style.Name, true); !said && m.Settings.GateNLIModel != noModel {
		slog.Warn("no model checks the meaning of this style's rewrites, so rules alone do, and allow less change: gate.nli_model names one", "style", style.Name)
	}
	return &meaning.Judge{}, nil
}
