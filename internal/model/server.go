package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/inference"
	"github.com/idiolect/idiolect/internal/model/hotswap"
	"github.com/idiolect/idiolect/internal/restyle"
	"github.com/idiolect/idiolect/internal/state"
	"github.com/idiolect/idiolect/internal/state/groups"
	"github.com/idiolect/idiolect/schemas"
)

// Server keeps the checkpoints that serve loaded, swaps in new ones, and scores and restyles with them.
type Server struct {
	// Fallback, if set, rewrites the sentences that a checkpoint has left as they were. An empty answer is none.
	Fallback func(ctx context.Context, style, checkpoint string, texts []string) []string

	catalog     *Catalog
	classifiers *hotswap.Cache[*inference.Classifier]
	generators  *hotswap.Cache[*restyle.Generator]
}

// NewServer loads nothing yet, and later so many megabytes of each kind. The catalog's library closes it.
func NewServer(c *Catalog, megabytes int) *Server {
	classifier := func(ctx context.Context, k schemas.Checkpoint) (*inference.Classifier, error) {
		return Load(ctx, c.Library, k, inference.LoadClassifier)
	}
	generator := func(ctx context.Context, k schemas.Checkpoint) (*restyle.Generator, error) {
		defer c.Library.Anticipate(ctx, c.Styles.Known(groups.Of(k)[0]), k)()
		return c.Library.Generator(ctx, k)
	}
	return &Server{
		catalog: c,
		classifiers: keepLoaded(c, megabytes, schemas.KindClassifier, classifier, func(ctx context.Context, m *inference.Classifier, _ schemas.Checkpoint) error {
			return m.Warm(ctx)
		}),
		generators: keepLoaded(c, megabytes, schemas.KindGenerator, generator, func(ctx context.Context, m *restyle.Generator, k schemas.Checkpoint) error {
			return m.Warm(ctx, groups.Of(k)[0])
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
		p.Notices.Log(notice)
	}
	p.Notices.Publish(ctx, notice)
}

// keepLoaded verifies, loads and warms each checkpoint before it is used.
func keepLoaded[M io.Closer](
	c *Catalog, megabytes int, kind string, load func(context.Context, schemas.Checkpoint) (M, error), warm func(context.Context, M, schemas.Checkpoint) error,
) *hotswap.Cache[M] {
	s := hotswap.New(promotions{c.Jobs, c}, kind, int64(megabytes)<<20, func(ctx context.Context, checkpoint schemas.Checkpoint) (model M, err error) {
		if err := c.untainted(ctx, checkpoint); err != nil {
			return model, err
		} else if model, err = load(ctx, checkpoint); err != nil {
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
	checkpoint, err := s.classifiers.Use(ctx, style, func(model *inference.Classifier, _ schemas.Checkpoint) (err error) {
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
func (s *Server) use(ctx context.Context, style string, use func(*restyle.Generator, schemas.Checkpoint) error) (checkpoint schemas.Checkpoint, err error) {
	serving := s.catalog.Jobs.Serving(style, schemas.KindGenerator)
	if serving.ID == "" {
		if serving, err = s.catalog.Serving(ctx, style, schemas.KindGenerator); err != nil || serving.ID == "" {
			return checkpoint, err
		}
	}
	for range 2 { // the style may have joined with a checkpoint that is still being loaded
		checkpoint, err = s.generators.Use(ctx, serving.Model, func(model *restyle.Generator, loaded schemas.Checkpoint) error {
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
