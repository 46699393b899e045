// Package model has the models: the Library finds their files, the Catalog says which checkpoint serves a style,
// and the Server keeps those loaded.
package model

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

	"github.com/idiolect/idiolect/internal/config"
	"github.com/idiolect/idiolect/internal/inference"
	"github.com/idiolect/idiolect/internal/model/assets"
	"github.com/idiolect/idiolect/internal/model/checkpoints"
	"github.com/idiolect/idiolect/internal/model/lazy"
	"github.com/idiolect/idiolect/internal/model/pytorch"
	"github.com/idiolect/idiolect/internal/text/language"
	"github.com/idiolect/idiolect/schemas"
)

// Library finds the files of models: pretrained ones in the cache, which it fetches into, and checkpoints in their store.
type Library struct {
	Config config.Config
	Cache  assets.Cache
	Store  checkpoints.Store

	packedNLI string // the folder of the settings' NLI model, if an exported model has brought it

	runtime    lazy.Value[struct{}]
	embedders  lazy.Map[*inference.Embedder]
	inferences lazy.Map[*inference.NLI]
	shared     sync.Map // a *sharedBase by the sum of its weights
	unjudged   sync.Map // the styles that have been said to have no NLI model
	mu         sync.Mutex
	closers    []func() error
}

// Python returns the interpreter that has PyTorch.
func (l *Library) Python(ctx context.Context) (string, error) {
	if l.Config.PythonInterpreter == "" {
		return l.Cache.Python(ctx)
	}
	path, err := exec.LookPath(l.Config.PythonInterpreter)
	if err != nil {
		return "", fmt.Errorf("python.interpreter cannot be run (%w): correct it, or unset it to have an environment built", err)
	}
	return path, nil
}

// Runtime loads ONNX Runtime.
func (l *Library) Runtime(ctx context.Context) error {
	_, err := l.runtime.Get(func() (_ struct{}, err error) {
		library := l.Config.ONNXLibrary
		if library == "" {
			if library, err = l.Cache.Runtime(ctx); err != nil {
				return struct{}{}, err
			}
		}
		if err = inference.Init(library); err != nil && l.Config.ONNXLibrary != "" {
			err = fmt.Errorf("%w: correct onnx.library, or unset it to have one fetched", err)
		} else if err != nil {
			err = fmt.Errorf("%w: delete its folder to have it fetched again, or set onnx.library", err)
		}
		return struct{}{}, err
	})
	return err
}

// EmbedderName is the setting's, or else that of the style's language. So are the other names.
func (l *Library) EmbedderName(style schemas.Style) string {
	return cmp.Or(l.Config.EmbedModel, language.Of(style.Language).Embedder)
}

// InferenceName is empty if there is none.
func (l *Library) InferenceName(style schemas.Style) string {
	if l.Config.GateNLIModel == noModel {
		return ""
	}
	return cmp.Or(l.Config.GateNLIModel, language.Of(style.Language).Entailment)
}

// MeaningJudgeName is that of the NLI model that judges success, and that nothing is trained against. It is empty if there is none.
func (l *Library) MeaningJudgeName(style schemas.Style) string {
	if l.InferenceName(style) == "" {
		return l.Config.EvalMeaningModel
	}
	return cmp.Or(l.Config.EvalMeaningModel, language.Of(style.Language).MeaningJudge)
}

// TeacherName is the local teacher's.
func (l *Library) TeacherName(tag string) string {
	return cmp.Or(l.Config.LLMModel, language.Of(tag).Teacher)
}

// Embedder opens a style's.
func (l *Library) Embedder(ctx context.Context, style schemas.Style) (*inference.Embedder, error) {
	name := l.EmbedderName(style)
	return l.embedders.Get(name, func() (*inference.Embedder, error) {
		return pretrained(ctx, l, "embed.model", name, l.graph(l.Config.EmbedModel), pytorch.Conversion{Head: "states", Precision: "int8"}, inference.LoadEmbedder)
	})
}

// Inference opens a style's NLI model.
func (l *Library) Inference(ctx context.Context, style schemas.Style) (*inference.NLI, error) {
	return l.inference(ctx, l.InferenceName(style))
}

func (l *Library) inference(ctx context.Context, name string) (*inference.NLI, error) {
	return l.inferences.Get(name, func() (*inference.NLI, error) {
		return pretrained(ctx, l, "gate.nli_model", cmp.Or(l.packedNLI, name), l.graph(l.Config.GateNLIModel), pytorch.Conversion{Head: "logits", Precision: "int8"}, inference.LoadNLI)
	})
}

// MeaningJudge opens a style's, which the caller closes: it is large, and seldom needed. It is not rounded to int8, so that a verdict does
// not depend on the processor.
func (l *Library) MeaningJudge(ctx context.Context, style schemas.Style) (*inference.NLI, error) {
	return openPretrained(ctx, l, "eval.meaning_model", l.MeaningJudgeName(style), l.Cache.Converted, pytorch.Conversion{Head: "logits", Precision: "fp32"}, inference.LoadNLI)
}

// TokenEncoder is BERTScore's, and its name and layer.
func (l *Library) TokenEncoder(ctx context.Context, style schemas.Style) (_ *inference.Embedder, signature string, err error) {
	name, layer := l.Config.EvalBERTScoreModel, l.Config.EvalBERTScoreLayer
	if usual := language.Of(style.Language); name == "" {
		name, layer = usual.BERTScore, cmp.Or(layer, usual.BERTScoreLayer)
	}
	encoder, err := pretrained(ctx, l, "eval.bertscore_model", name, l.Cache.Converted, pytorch.Conversion{Head: "states", Layers: layer, Precision: "fp32"}, inference.LoadEmbedder)
	return encoder, fmt.Sprintf("%s|layer:%d|idf:no|rescaled:no", name, layer), err
}

// finder gives the folder of a model's graph.
type finder = func(ctx context.Context, name, variant string, convert assets.Converter) (string, error)

// graph takes a model that a setting has chosen as it is published, and a default one as it was measured.
func (l *Library) graph(chosen string) finder {
	if chosen != "" {
		return l.Cache.Graph
	}
	return l.Cache.Rounded
}

// pretrained opens a model until the library closes.
func pretrained[M io.Closer](ctx context.Context, l *Library, setting, name string, find finder, how pytorch.Conversion, load func(string) (M, error)) (M, error) {
	model, err := openPretrained(ctx, l, setting, name, find, how, load)
	if err == nil {
		l.Own(model.Close)
	}
	return model, err
}

// openPretrained finds and loads a model, which the caller closes.
func openPretrained[M any](ctx context.Context, l *Library, setting, name string, find finder, how pytorch.Conversion, load func(string) (M, error)) (model M, err error) {
	if err := l.Runtime(ctx); err != nil {
		return model, err
	}
	dir, err := find(ctx, name, how.String(), func(ctx context.Context, from, to string) error {
		trainer, err := l.Trainer(ctx)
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
func (l *Library) Trainer(ctx context.Context) (pytorch.Trainer, error) {
	python, err := l.Python(ctx)
	return pytorch.Trainer{Python: python, Dir: filepath.Join(l.Cache.Dir, "trainer")}, err
}

// MaskName is the masked language model's.
func (l *Library) MaskName(style schemas.Style) string {
	return cmp.Or(l.Config.TrainMaskModel, language.Of(style.Language).MaskModel)
}

// Load verifies a checkpoint and opens it.
func Load[M any](ctx context.Context, l *Library, checkpoint schemas.Checkpoint, open func(dir string) (M, error)) (model M, err error) {
	if err := l.Runtime(ctx); err != nil {
		return model, err
	}
	dir, err := l.Store.Verify(ctx, checkpoint, false)
	if err != nil {
		return model, err
	}
	if model, err = open(dir); err != nil {
		err = fmt.Errorf("cannot load checkpoint %s: %w", checkpoint.ID, err)
	}
	return model, err
}

// Own has something closed with the library, whose models it may use until then.
func (l *Library) Own(closer func() error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closers = append(l.closers, closer)
}

// Close releases what it owns, newest first.
func (l *Library) Close() (err error) {
	for _, closer := range slices.Backward(l.closers) {
		err = errors.Join(err, closer())
	}
	l.closers = nil
	return err
}
