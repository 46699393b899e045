package app

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/idiolect/idiolect/internal/model/assets"
	"github.com/idiolect/idiolect/internal/model/onnx"
	"github.com/idiolect/idiolect/internal/model/pytorch"
	"github.com/idiolect/idiolect/internal/text/language"
	"github.com/idiolect/idiolect/schemas"
)

// These are the pretrained models, which a setting names, or else the style's language.

func (a *App) embedderModel(style schemas.Style) string {
	return cmp.Or(a.config.EmbedModel, language.Of(style.Language).Embedder)
}

// inferenceModel is empty if there is none.
func (a *App) inferenceModel(style schemas.Style) string {
	if a.config.GateNLIModel == "none" {
		return ""
	}
	return cmp.Or(a.config.GateNLIModel, language.Of(style.Language).Entailment)
}

func (a *App) localTeacher(tag string) string {
	return cmp.Or(a.config.LLMModel, language.Of(tag).Teacher)
}

func (a *App) maskModel(style string) string {
	return cmp.Or(a.config.TrainMaskModel, language.Of(a.State.Styles.Known(style).Language).MaskModel)
}

func (a *App) embedder(ctx context.Context, style schemas.Style) (*onnx.Embedder, error) {
	name := a.embedderModel(style)
	return a.embedders.get(name, func() (*onnx.Embedder, error) {
		return pretrained(ctx, a, "embed.model", name, a.cache.Graph, pytorch.Conversion{Head: "states", Precision: "int8"}, onnx.LoadEmbedder)
	})
}

func (a *App) embedFor(ctx context.Context, name string, texts []string) ([][]float32, error) {
	style, err := a.style(ctx, name)
	if err != nil {
		return nil, err
	}
	embedder, err := a.embedder(ctx, style)
	if err != nil {
		return nil, err
	}
	return embedder.Embed(ctx, texts)
}

func (a *App) inference(ctx context.Context, style schemas.Style) (*onnx.Inference, error) {
	name := a.inferenceModel(style)
	return a.inferences.get(name, func() (*onnx.Inference, error) {
		return pretrained(ctx, a, "gate.nli_model", name, a.cache.Graph, pytorch.Conversion{Head: "logits", Precision: "int8"}, onnx.LoadInference)
	})
}

// tokenEncoder is BERTScore's, and its name and layer.
func (a *App) tokenEncoder(ctx context.Context, style schemas.Style) (_ *onnx.Embedder, signature string, err error) {
	name, layer := a.config.EvalBERTScoreModel, a.config.EvalBERTScoreLayer
	if usual := language.Of(style.Language); name == "" {
		name, layer = usual.BERTScore, cmp.Or(layer, usual.BERTScoreLayer)
	}
	encoder, err := pretrained(ctx, a, "eval.bertscore_model", name, a.cache.Converted, pytorch.Conversion{Head: "states", Layers: layer, Precision: "fp32"}, onnx.LoadEmbedder)
	return encoder, fmt.Sprintf("%s|layer:%d|idf:no|rescaled:no", name, layer), err
}

// pretrained finds and loads a model, which stays open until the app closes.
func pretrained[M io.Closer](
	ctx context.Context, a *App, setting, name string,
	find func(ctx context.Context, name, variant string, convert assets.Converter) (string, error), how pytorch.Conversion, load func(string) (M, error),
) (model M, err error) {
	if err := a.runtime(ctx); err != nil {
		return model, err
	}
	dir, err := find(ctx, name, how.String(), a.training().Converter(how))
	if err != nil {
		return model, fmt.Errorf("%s: %w", setting, err)
	}
	if model, err = load(dir); err != nil {
		return model, fmt.Errorf("cannot load the model %s (%w): check %s", name, err, setting)
	}
	a.onClose(model.Close)
	return model, nil
}
