package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/idiolect/idiolect/internal/assets"
	"github.com/idiolect/idiolect/internal/config"
	"github.com/idiolect/idiolect/internal/text/language"
	"github.com/idiolect/idiolect/internal/train"
	"github.com/idiolect/idiolect/schemas"
)

// need is a dependency. Meeting it fetches what the cache lacks, unless that is offline, and says what is there.
type need struct {
	part     string
	optional bool
	meet     func(context.Context) (string, error)
}

// needs lists what lives in the cache.
func (d *examiner) needs() []need {
	c, style := d.Config, d.newStyle()
	usual := language.Of(style.Language)
	base := cmp.Or(c.TrainBase, usual.Teacher)
	weights := func(name string) func(context.Context) (string, error) {
		return func(ctx context.Context) (string, error) {
			_, err := d.Library.Cache.Model(ctx, name, assets.Safetensors)
			return name, err
		}
	}
	needs := []need{
		{"ONNX Runtime", false, func(ctx context.Context) (string, error) {
			return cmp.Or(c.ONNXLibrary, "in "+d.Library.Cache.Dir), d.Library.Runtime(ctx)
		}},
		{"trainer", false, func(ctx context.Context) (string, error) {
			device, err := train.Trainer{Library: d.Library, Settings: c.Train}.Device(ctx)
			return fmt.Sprintf("PyTorch on %s (%s)", device.Kind, device.Name), err
		}},
		{"base", false, weights(base)},
		{"classifier", false, weights(cmp.Or(c.TrainClassifier, usual.Classifier))},
		{"embedder", false, func(ctx context.Context) (string, error) {
			_, err := d.Library.Embedder(ctx, style)
			return d.Library.EmbedderName(style), err
		}},
	}
	if name := d.Library.InferenceName(style); name != "" {
		needs = append(needs, need{"NLI model", false, func(ctx context.Context) (string, error) {
			_, err := d.Library.Inference(ctx, style)
			return name, err
		}})
	}
	if judge := d.Library.MeaningJudgeName(style); judge != "" {
		needs = append(needs, need{"judge of meaning", false, func(ctx context.Context) (string, error) {
			opened, err := d.Library.MeaningJudge(ctx, style)
			if err == nil {
				err = opened.Close()
			}
			return judge, err
		}})
	}
	if d.Config.Endpoint() == "" {
		needs = append(needs, need{"local teacher", false, weights(c.Local(style.Language))})
	}
	return append(needs,
		need{"mask model", true, weights(c.MaskModel(style.Language))},
		need{"language model", true, weights(c.EvalLanguageModel)},
		need{"BERTScore", true, func(ctx context.Context) (string, error) {
			_, signature, err := d.Library.TokenEncoder(ctx, style)
			return signature, err
		}})
}

// newStyle is what a style in the configured language would be like.
func (d *examiner) newStyle() schemas.Style {
	return schemas.Style{Language: cmp.Or(d.Config.StyleLanguage, language.English)}
}

// Setup fetches everything that the settings call for, and returns the folder it is in. It goes on after a failure.
func Setup(ctx context.Context, home string, settings config.Config, progress io.Writer) (string, error) {
	d, err := open(home, settings, progress)
	if err != nil {
		return "", err
	}
	for i, need := range d.needs() {
		if _, failure := need.meet(ctx); failure != nil {
			if err = errors.Join(err, fmt.Errorf("%s: %w", need.part, failure)); i < 2 || ctx.Err() != nil { // the rest depend on the first two
				break
			}
		}
	}
	return d.Library.Cache.Dir, cmp.Or(err, d.Library.Close())
}
