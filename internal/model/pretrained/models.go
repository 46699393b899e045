// Package pretrained fetches and opens the models that others have published, and knows nothing of homes or checkpoint stores.
package pretrained

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"

	"github.com/idiolect/idiolect/internal/assets"
	"github.com/idiolect/idiolect/internal/config"
	"github.com/idiolect/idiolect/internal/inference"
	"github.com/idiolect/idiolect/internal/lazy"
	"github.com/idiolect/idiolect/internal/model/pytorch"
	"github.com/idiolect/idiolect/internal/text/language"
	"github.com/idiolect/idiolect/schemas"
)

// Models finds pretrained models in the cache, which it fetches into, and keeps them open.
type Models struct {
	Settings config.Models
	Cache    assets.Cache

	// PackedNLI is the folder of the settings' NLI model, if an exported model has brought it.
	PackedNLI string

	runtime    lazy.Value[struct{}]
	embedders  lazy.Map[*inference.Embedder]
	inferences lazy.Map[*inference.NLI]
	shared     sync.Map // a *sharedBase by the sum of its weights
	unjudged   sync.Map // the styles that have been said to have no NLI model
	mu         sync.Mutex
	closers    []func() error
}

// Python returns the interpreter that has PyTorch.
func (m *Models) Python(ctx context.Context) (string, error) {
	if m.Settings.PythonInterpreter == "" {
		return m.Cache.Python(ctx)
	}
	path, err := exec.LookPath(m.Settings.PythonInterpreter)
	if err != nil {
		return "", fmt.Errorf("python.interpreter cannot be run (%w): correct it, or unset it to have an environment built", err)
	}
	return path, nil
}

// RuntimeLibrary returns the path of ONNX Runtime.
func (m *Models) RuntimeLibrary(ctx context.Context) (string, error) {
	if m.Settings.ONNXLibrary != "" {
		return m.Settings.ONNXLibrary, nil
	}
	return m.Cache.Runtime(ctx)
}

// Runtime loads ONNX Runtime.
func (m *Models) Runtime(ctx context.Context) error {
	_, err := m.runtime.Get(func() (struct{}, error) {
		library, err := m.RuntimeLibrary(ctx)
		if err != nil {
			return struct{}{}, err
		}
		if err = inference.Init(library); err != nil && m.Settings.ONNXLibrary != "" {
			err = fmt.Errorf("%w: correct onnx.library, or unset it to have one fetched", err)
		} else if err != nil {
			err = fmt.Errorf("%w: delete its folder to have it fetched again, or set onnx.library", err)
		}
		return struct{}{}, err
	})
	return err
}

// EmbedderName is the setting's, or else that of the style's language. So are the other names.
func (m *Models) EmbedderName(style schemas.Style) string {
	return cmp.Or(m.Settings.EmbedModel, language.Of(style.Language).Embedder)
}

// InferenceName is empty if there is none.
func (m *Models) InferenceName(style schemas.Style) string {
	if m.Settings.GateNLIModel == noModel {
		return ""
	}
	return cmp.Or(m.Settings.GateNLIModel, language.Of(style.Language).Entailment)
}

// MeaningJudgeName is that of the NLI model that judges success, and that nothing is trained against. It is empty if there is none.
func (m *Models) MeaningJudgeName(style schemas.Style) string {
	if m.Settings.EvalMeaningModel == noModel {
		return ""
	} else if m.InferenceName(style) == "" {
		return m.Settings.EvalMeaningModel
	}
	return cmp.Or(m.Settings.EvalMeaningModel, language.Of(style.Language).MeaningJudge)
}

// Embedder opens a style's.
func (m *Models) Embedder(ctx context.Context, style schemas.Style) (*inference.Embedder, error) {
	name := m.EmbedderName(style)
	return m.embedders.Get(name, func() (*inference.Embedder, error) {
		return keep(ctx, m, "embed.model", name, m.graph(m.Settings.EmbedModel), pytorch.Conversion{Head: "states", Precision: "int8"}, inference.LoadEmbedder)
	})
}

// Inference opens a style's NLI model.
func (m *Models) Inference(ctx context.Context, style schemas.Style) (*inference.NLI, error) {
	return m.NLI(ctx, m.InferenceName(style))
}

// NLI opens one by its name.
func (m *Models) NLI(ctx context.Context, name string) (*inference.NLI, error) {
	return m.inferences.Get(name, func() (*inference.NLI, error) {
		return keep(ctx, m, "gate.nli_model", cmp.Or(m.PackedNLI, name), m.graph(m.Settings.GateNLIModel), pytorch.Conversion{Head: "logits", Precision: "int8"}, inference.LoadNLI)
	})
}

// MeaningJudge opens a style's, which the caller closes: it is large, and seldom needed. It is not rounded to int8, so that a verdict does
// not depend on the processor.
func (m *Models) MeaningJudge(ctx context.Context, style schemas.Style) (*inference.NLI, error) {
	return open(ctx, m, "eval.meaning_model", m.MeaningJudgeName(style), assets.Exactly, pytorch.Conversion{Head: "logits", Precision: "fp32"}, inference.LoadNLI)
}

// TokenEncoder is BERTScore's, and its name and layer.
func (m *Models) TokenEncoder(ctx context.Context, style schemas.Style) (_ *inference.Embedder, signature string, err error) {
	name, layer := m.Settings.EvalBERTScoreModel, m.Settings.EvalBERTScoreLayer
	if usual := language.Of(style.Language); name == "" {
		name, layer = usual.BERTScore, cmp.Or(layer, usual.BERTScoreLayer)
	}
	encoder, err := keep(ctx, m, "eval.bertscore_model", name, assets.Exactly, pytorch.Conversion{Head: "states", Layers: layer, Precision: "fp32"}, inference.LoadEmbedder)
	return encoder, fmt.Sprintf("%s|layer:%d|idf:no|rescaled:no", name, layer), err
}

// graph takes a default model in int8, as it was measured. One that a setting has chosen is taken as it is published, and so is any on a machine without Python.
func (m *Models) graph(chosen string) []assets.Format {
	if _, err := exec.LookPath(cmp.Or(m.Settings.PythonInterpreter, "python3")); chosen != "" || err != nil {
		return assets.AsPublished
	}
	return assets.InInt8
}

// keep opens a model until the models close.
func keep[M io.Closer](ctx context.Context, m *Models, setting, name string, formats []assets.Format, how pytorch.Conversion, load func(string) (M, error)) (M, error) {
	model, err := open(ctx, m, setting, name, formats, how, load)
	if err == nil {
		m.Own(model.Close)
	}
	return model, err
}

// open finds and loads a model, which the caller closes.
func open[M any](ctx context.Context, m *Models, setting, name string, formats []assets.Format, how pytorch.Conversion, load func(string) (M, error)) (model M, err error) {
	if err := m.Runtime(ctx); err != nil {
		return model, err
	}
	dir, err := m.Cache.Graph(ctx, name, how.String(), formats, func(ctx context.Context, from, to string) error {
		trainer, err := m.Trainer(ctx)
		if err != nil {
			return err
		}
		return trainer.Convert(ctx, from, to, how)
	})
	if err != nil {
		return model, fmt.Errorf("%s: %w", setting, err)
	}
	if model, err = load(dir); err != nil {
		return model, fmt.Errorf("cannot load the model %s (%w): check %s", name, err, setting)
	}
	return model, nil
}

// Trainer returns the Python process that trains and converts models.
func (m *Models) Trainer(ctx context.Context) (pytorch.Trainer, error) {
	python, err := m.Python(ctx)
	return pytorch.Trainer{Python: python, Dir: filepath.Join(m.Cache.Dir, "trainer")}, err
}

// Own has something closed with the models, which it may use until then.
func (m *Models) Own(closer func() error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.closers = append(m.closers, closer)
}

// Close releases what it owns, newest first.
func (m *Models) Close() (err error) {
	for _, closer := range slices.Backward(m.closers) {
		err = errors.Join(err, closer())
	}
	m.closers = nil
	return err
}
