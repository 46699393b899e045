package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/model/hotswap"
	"github.com/idiolect/idiolect/internal/model/onnx"
	"github.com/idiolect/idiolect/internal/model/rerank"
	"github.com/idiolect/idiolect/internal/state"
	"github.com/idiolect/idiolect/internal/state/groups"
	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/processors/serve"
	"github.com/idiolect/idiolect/schemas"
)

var warmUp = []string{"This sentence warms the model up."}

// Server keeps the checkpoints that serve loaded, swaps in new ones, and scores and restyles with them.
type Server struct {
	catalog     *Catalog
	classifiers *hotswap.Shelf[*onnx.Classifier]
	generators  *hotswap.Shelf[*onnx.Generator]
}

// NewServer loads nothing yet. The catalog's library closes it.
func NewServer(c *Catalog) *Server {
	return &Server{
		catalog: c,
		classifiers: keepLoaded(c, schemas.KindClassifier, onnx.LoadClassifier, func(ctx context.Context, m *onnx.Classifier, _ schemas.Checkpoint) error {
			_, err := m.Score(ctx, warmUp)
			return err
		}),
		generators: keepLoaded(c, schemas.KindGenerator, onnx.LoadGenerator, func(ctx context.Context, m *onnx.Generator, k schemas.Checkpoint) error {
			_, _, err := m.Restyle(ctx, warmUp, onnx.Search{Style: groups.Of(k)[0]})
			return err
		}),
	}
}

// promotions is the catalog as the loaded models follow it.
type promotions struct {
	*state.Jobs
	*Catalog
}

// Loaded lets status in any process name what really answers.
func (p promotions) Loaded(ctx context.Context, newest schemas.Checkpoint, inUse string, problem error) {
	notice := schemas.Notice{Stage: "load", Model: newest.Model, Checkpoint: newest.ID, InUse: inUse}
	if problem != nil {
		notice.Message = fmt.Sprintf("promoted checkpoint %s does not load, and %s stands in for it (%v)", newest.ID, cmp.Or(inUse, "none"), problem)
	}
	if inUse != "" { // otherwise the caller gets the error
		p.State.Notices.Log(notice)
	}
	p.State.Notices.Publish(ctx, notice)
}

// keepLoaded verifies, loads and warms each checkpoint before it is used.
func keepLoaded[M io.Closer](c *Catalog, kind string, load func(string) (M, error), warm func(context.Context, M, schemas.Checkpoint) error) *hotswap.Shelf[M] {
	s := hotswap.New(promotions{c.State.Jobs, c}, kind, int64(c.Library.Config.ServeMemory)<<20, func(ctx context.Context, checkpoint schemas.Checkpoint) (model M, err error) {
		if model, err = Load(ctx, c.Library, checkpoint, load); err != nil {
			return model, err
		}
		if err := warm(ctx, model, checkpoint); err != nil {
			return model, errors.Join(err, model.Close())
		}
		return model, nil
	})
	c.Library.Own(s.Close)
	return s
}

// Score pauses the filter if a style's classifiers cannot be loaded: passing its sentences unscored would hide that.
func (s *Server) Score(ctx context.Context, style string, texts []string) (scores []float64, _ schemas.Checkpoint, _ error) {
	checkpoint, err := s.classifiers.Use(ctx, style, func(model *onnx.Classifier, _ schemas.Checkpoint) (err error) {
		scores, err = model.Score(ctx, texts)
		return err
	})
	if err != nil && checkpoint.ID == "" {
		err = fault.OrSetup(err)
	}
	return scores, checkpoint, err
}

// Classifier is Score for one style.
func (s *Server) Classifier(style string) func(context.Context, []string) ([]float64, error) {
	return func(ctx context.Context, texts []string) ([]float64, error) {
		scores, _, err := s.Score(ctx, style, texts)
		return scores, err
	}
}

// use lends the generator that serves a style, which may be a group's.
func (s *Server) use(ctx context.Context, style string, use func(*onnx.Generator, schemas.Checkpoint) error) (checkpoint schemas.Checkpoint, err error) {
	serving := s.catalog.State.Jobs.Serving(style, schemas.KindGenerator)
	if serving.ID == "" {
		if serving, err = s.catalog.Serving(ctx, style, schemas.KindGenerator); err != nil || serving.ID == "" {
			return checkpoint, err
		}
	}
	for range 2 { // the style may have joined with a checkpoint that is still being loaded
		checkpoint, err = s.generators.Use(ctx, serving.Model, func(model *onnx.Generator, loaded schemas.Checkpoint) error {
			if !groups.Has(loaded, style) {
				return nil
			}
			return use(model, loaded)
		})
		if err != nil || groups.Has(checkpoint, style) {
			return checkpoint, err
		}
		if err := s.generators.Refresh(ctx, serving.Model); err != nil {
			return schemas.Checkpoint{}, err
		}
	}
	return schemas.Checkpoint{}, nil
}

// Restyle implements the serve stage's generators.
func (s *Server) Restyle(ctx context.Context, manner serve.Manner, texts []string) (restyled serve.Restyled, _ error) {
	checkpoint, err := s.use(ctx, manner.Style, func(model *onnx.Generator, checkpoint schemas.Checkpoint) (err error) {
		restyled.Texts, restyled.Skipped, err = model.Restyle(ctx, texts, s.search(manner.Style, checkpoint, manner.Beams, manner.Candidates))
		return err
	})
	if restyled.Checkpoint = checkpoint.ID; err != nil || checkpoint.ID == "" || !manner.Scores {
		return restyled, err
	}
	style, similarity, err := s.Judges(manner.Style).Scores(ctx, texts, restyled.Texts)
	for i := range similarity {
		if restyled.Scores = append(restyled.Scores, map[string]float64{"similarity": similarity[i]}); style != nil {
			restyled.Scores[i]["style"] = style[i]
		}
	}
	return restyled, err
}

// Transfer restyles text in this process, as the serve stage does.
func (s *Server) Transfer(ctx context.Context, requests []schemas.TransferRequest) ([]schemas.TransferResult, error) {
	return serve.Processor{Generators: s}.Process(ctx, requests)
}

func (s *Server) search(style string, checkpoint schemas.Checkpoint, beams, candidates int) onnx.Search {
	return onnx.Search{Style: style, Beams: cmp.Or(beams, checkpoint.Beams), Candidates: cmp.Or(candidates, checkpoint.Candidates), Choose: s.Judges(style).Choose}
}

// Judges are a style's classifier and embedder, as reranking takes them.
func (s *Server) Judges(style string) rerank.Judges {
	return rerank.Judges{Style: s.Classifier(style), Embed: func(ctx context.Context, texts []string) ([][]float32, error) {
		settings, err := s.catalog.State.Styles.Get(ctx, style)
		if err != nil {
			return nil, err
		}
		embedder, err := s.catalog.Library.Embedder(ctx, settings)
		if err != nil {
			return nil, err
		}
		return embedder.Embed(ctx, texts)
	}}
}

// Try restyles with any of a style's generators, which it loads for the occasion, and never with an earlier one in its place.
// An empty id is the served one, and a width of 0 the checkpoint's own. It returns the checkpoint with the widths that it used.
func (s *Server) Try(ctx context.Context, style, id string, beams, candidates int, texts []string) ([]string, schemas.Checkpoint, error) {
	checkpoint, err := s.catalog.Generator(ctx, style, id)
	if err != nil {
		return nil, checkpoint, err
	}
	generator, err := Load(ctx, s.catalog.Library, checkpoint, onnx.LoadGenerator)
	if err != nil {
		return nil, checkpoint, err
	}
	search := s.search(style, checkpoint, beams, candidates)
	checkpoint.Beams, checkpoint.Candidates = max(search.Beams, search.Candidates), max(1, search.Candidates)
	outputs, _, err := generator.Restyle(ctx, prose.Each(texts, prose.Tidy), search)
	return outputs, checkpoint, errors.Join(err, generator.Close())
}
