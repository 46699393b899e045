package app

import (
	"context"
	"errors"
	"io"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/model/hotswap"
	"github.com/idiolect/idiolect/internal/model/onnx"
	"github.com/idiolect/idiolect/internal/state/groups"
	"github.com/idiolect/idiolect/internal/train"
	"github.com/idiolect/idiolect/processors/serve"
	"github.com/idiolect/idiolect/schemas"
)

var warmUp = []string{"This sentence warms the model up."}

func (a *App) openShelves() {
	a.classifiers.Shelf = shelf(a, schemas.KindClassifier, onnx.LoadClassifier, func(ctx context.Context, c *onnx.Classifier, _ schemas.Checkpoint) error {
		_, err := c.Score(ctx, warmUp)
		return err
	})
	a.generators.app = a
	a.generators.Shelf = shelf(a, schemas.KindGenerator, onnx.LoadGenerator, func(ctx context.Context, g *onnx.Generator, checkpoint schemas.Checkpoint) error {
		_, _, err := g.Restyle(ctx, warmUp, onnx.Search{Style: groups.Of(checkpoint)[0]})
		return err
	})
}

// shelf verifies, loads and warms each checkpoint before it is used.
func shelf[M io.Closer](a *App, kind string, load func(string) (M, error), warm func(context.Context, M, schemas.Checkpoint) error) *hotswap.Shelf[M] {
	s := hotswap.New(a.State.Jobs, kind, int64(a.config.ServeMemory)<<20, func(ctx context.Context, checkpoint schemas.Checkpoint) (model M, err error) {
		if model, err = train.Load(ctx, a.training(), checkpoint, load); err != nil {
			return model, err
		}
		if err := warm(ctx, model, checkpoint); err != nil {
			return model, errors.Join(err, model.Close())
		}
		return model, nil
	})
	a.onClose(s.Close)
	return s
}

type classifiers struct {
	*hotswap.Shelf[*onnx.Classifier]
}

// Score pauses the filter if a style's classifiers cannot be loaded: passing its sentences unscored would hide that.
func (c classifiers) Score(ctx context.Context, style string, texts []string) (scores []float64, _ schemas.Checkpoint, _ error) {
	checkpoint, err := c.Use(ctx, style, func(model *onnx.Classifier, _ schemas.Checkpoint) (err error) {
		scores, err = model.Score(ctx, texts)
		return err
	})
	if err != nil && checkpoint.ID == "" && !fault.Passes(err) {
		err = fault.Setup(err)
	}
	return scores, checkpoint, err
}

// of is Score for one style.
func (c classifiers) of(style string) func(context.Context, []string) ([]float64, error) {
	return func(ctx context.Context, texts []string) ([]float64, error) {
		scores, _, err := c.Score(ctx, style, texts)
		return scores, err
	}
}

type generators struct {
	*hotswap.Shelf[*onnx.Generator]
	app *App
}

// use is Use for the generator that serves a style, which may be a group's.
func (g generators) use(ctx context.Context, style string, use func(*onnx.Generator, schemas.Checkpoint) error) (checkpoint schemas.Checkpoint, err error) {
	serving := g.app.State.Jobs.Serving(style)
	if serving.ID == "" {
		if serving, err = g.app.serving(ctx, style); err != nil || serving.ID == "" {
			return checkpoint, err
		}
	}
	for range 2 { // the style may have joined with a checkpoint that is still being loaded
		checkpoint, err = g.Use(ctx, serving.Model, func(model *onnx.Generator, loaded schemas.Checkpoint) error {
			if !groups.Has(loaded, style) {
				return nil
			}
			return use(model, loaded)
		})
		if err != nil || groups.Has(checkpoint, style) {
			return checkpoint, err
		}
		if err := g.Refresh(ctx, serving.Model); err != nil {
			return schemas.Checkpoint{}, err
		}
	}
	return schemas.Checkpoint{}, nil
}

func (g generators) Restyle(ctx context.Context, manner serve.Manner, texts []string) (restyled serve.Restyled, _ error) {
	checkpoint, err := g.use(ctx, manner.Style, func(model *onnx.Generator, checkpoint schemas.Checkpoint) (err error) {
		restyled.Texts, restyled.Skipped, err = model.Restyle(ctx, texts, g.app.search(manner.Style, checkpoint, manner.Beams, manner.Candidates))
		return err
	})
	if restyled.Checkpoint = checkpoint.ID; err != nil || checkpoint.ID == "" || !manner.Scores {
		return restyled, err
	}
	style, similarity, err := g.app.judges(manner.Style).Scores(ctx, texts, restyled.Texts)
	for i := range similarity {
		if restyled.Scores = append(restyled.Scores, map[string]float64{"similarity": similarity[i]}); style != nil {
			restyled.Scores[i]["style"] = style[i]
		}
	}
	return restyled, err
}
