package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/idiolect/idiolect/internal/config"
	"github.com/idiolect/idiolect/internal/model/assets"
	"github.com/idiolect/idiolect/internal/state/groups"
	"github.com/idiolect/idiolect/internal/text/language"
	"github.com/idiolect/idiolect/internal/train"
	"github.com/idiolect/idiolect/schemas"
)

// CheckTrainer finds what would stop a style's training in this process, before a teacher is paid.
// It has nothing to check when another process does the training.
func (a *App) CheckTrainer(ctx context.Context, name string) error {
	if elsewhere, err := a.runsElsewhere(ctx, "finetune"); elsewhere || err != nil {
		return err
	}
	style, err := a.State.Styles.Style(ctx, name)
	if err != nil {
		return err
	}
	served, err := a.State.Jobs.Served(ctx, groups.ModelOf(style))
	if err != nil {
		return err
	}
	base := cmp.Or(a.config.TrainBase, served.Base, style.Base)
	if base != served.Base {
		served = schemas.Checkpoint{}
	}
	if err := a.store.Check(ctx); err != nil {
		return err
	}
	if err := a.training().Check(ctx, base, served); err != nil {
		return err
	}
	_, err = a.cache.Model(ctx, style.ClassifierBase, assets.Safetensors)
	return err
}

// need is a dependency. Meeting it fetches what the cache lacks, unless that is offline, and says what is there.
type need struct {
	part     string
	optional bool
	meet     func(context.Context) (string, error)
}

// newStyle is what a style in the configured language would be like.
func (a *App) newStyle() schemas.Style {
	return schemas.Style{Language: cmp.Or(a.config.StyleLanguage, language.English)}
}

// needs lists what lives in the cache.
func (a *App) needs() []need {
	c, style := a.config, a.newStyle()
	usual := language.Of(style.Language)
	base := cmp.Or(c.TrainBase, usual.Base)
	weights := func(name string) func(context.Context) (string, error) {
		return func(ctx context.Context) (string, error) {
			_, err := a.cache.Model(ctx, name, assets.Safetensors)
			return name, err
		}
	}
	needs := []need{
		{"ONNX Runtime", false, func(ctx context.Context) (string, error) {
			return cmp.Or(c.ONNXLibrary, "in "+a.cache.Dir), a.runtime(ctx)
		}},
		{"trainer", false, func(ctx context.Context) (string, error) {
			device, err := a.training().Device(ctx)
			if err == nil {
				base = cmp.Or(base, train.DefaultBase(device))
			}
			return fmt.Sprintf("PyTorch on %s (%s)", device.Kind, device.Name), err
		}},
		{"base", false, func(ctx context.Context) (string, error) {
			if base == "" {
				return "", errors.New("it depends on the trainer's device: mend the trainer first")
			}
			return weights(base)(ctx)
		}},
		{"classifier", false, weights(cmp.Or(c.TrainClassifier, usual.Classifier))},
		{"embedder", false, func(ctx context.Context) (string, error) {
			_, err := a.embedder(ctx, style)
			return a.embedderModel(style), err
		}},
	}
	if name := a.inferenceModel(style); name != "" {
		needs = append(needs, need{"NLI model", false, func(ctx context.Context) (string, error) {
			_, err := a.inference(ctx, style)
			return name, err
		}})
	}
	if a.config.Endpoint() == "" {
		needs = append(needs, need{"local teacher", false, weights(a.localTeacher(style.Language))})
	}
	return append(needs,
		need{"mask model", true, weights(cmp.Or(c.TrainMaskModel, usual.MaskModel))},
		need{"language model", true, weights(c.EvalLanguageModel)},
		need{"BERTScore", true, func(ctx context.Context) (string, error) {
			_, signature, err := a.tokenEncoder(ctx, style)
			return signature, err
		}})
}

// Setup fetches everything that the settings call for, and returns the folder it is in. It goes on after a failure.
func Setup(ctx context.Context, home string, settings config.Config, progress io.Writer) (string, error) {
	a, err := offline(home, settings, progress)
	if err != nil {
		return "", err
	}
	for i, need := range a.needs() {
		if _, failure := need.meet(ctx); failure != nil {
			if err = errors.Join(err, fmt.Errorf("%s: %w", need.part, failure)); i < 2 || ctx.Err() != nil { // the rest depend on the first two
				break
			}
		}
	}
	return a.cache.Dir, cmp.Or(err, a.Close())
}
