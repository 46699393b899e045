package model

import (
	"context"
	"errors"

	"github.com/idiolect/idiolect/internal/model/rerank"
	"github.com/idiolect/idiolect/internal/model/serving"
	"github.com/idiolect/idiolect/internal/restyle"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/processors/serve"
	"github.com/idiolect/idiolect/schemas"
)

func (s *Server) style(style string) serving.Style {
	c := s.catalog
	return serving.Style{
		Models: c.Library.Models, Protected: c.Protect.Protected(), Classify: s.Classifier(style),
		Settings:   func(ctx context.Context) (schemas.Style, error) { return c.Styles.Get(ctx, style) },
		Correction: func(input string) string { return c.Corrections.Of(style, input).Stylized },
	}
}

// Restyle implements the serve stage's generators.
func (s *Server) Restyle(ctx context.Context, asked serve.Options, texts []string) (restyled serve.Restyled, _ error) {
	if err := s.catalog.Corrections.Start(ctx); err != nil {
		return restyled, err
	}
	_, err := s.use(ctx, asked.Style, func(generator *restyle.Generator, checkpoint schemas.Checkpoint) (err error) {
		v := s.style(asked.Style)
		if s.Fallback != nil && asked.Boldness >= 0 { // a low strength asks for little change
			v.Fallback = func(ctx context.Context, texts []string) []string {
				return s.Fallback(ctx, asked.Style, checkpoint.ID, texts)
			}
		}
		restyled, err = v.Restyle(ctx, generator, checkpoint, asked, texts)
		return err
	})
	return restyled, err
}

// Correction returns what a user has said that an input should become, or nothing.
func (s *Server) Correction(ctx context.Context, style, input string) (string, error) {
	err := s.catalog.Corrections.Sync(ctx)
	return s.catalog.Corrections.Of(style, input).Stylized, err
}

// Transfer restyles text in this process, as the serve stage does.
func (s *Server) Transfer(ctx context.Context, requests []schemas.TransferRequest) ([]schemas.TransferResult, error) {
	return serve.Processor{Generators: s}.Process(ctx, requests)
}

// Answer is Transfer for the requests of the topic.
func (s *Server) Answer(ctx context.Context, batch []topics.Request) ([]schemas.TransferResult, error) {
	requests := make([]schemas.TransferRequest, len(batch))
	for i, request := range batch {
		requests[i] = request.TransferRequest
	}
	results, err := s.Transfer(ctx, requests)
	for i, request := range batch {
		if request.NoText {
			results[i] = schemas.TransferResult{ID: request.ID, Style: request.Style, Error: schemas.ErrorInvalid, Message: topics.ErrNoText.Error()}
		}
	}
	return results, err
}

// Judges are a style's classifier and embedder, as reranking takes them.
func (s *Server) Judges(style string) rerank.Judges { return s.style(style).Judges() }

// Trial is any one of a style's generators, loaded for an occasion. No earlier one stands in for it.
type Trial struct {
	schemas.Checkpoint
	*restyle.Generator
	style serving.Style
}

// OpenTrial takes an empty id for the served one, and a kind of GPU or nothing. The caller closes it.
func (s *Server) OpenTrial(ctx context.Context, style, id, gpu string) (t Trial, err error) {
	t.style = s.style(style)
	if err := s.catalog.Corrections.Sync(ctx); err != nil {
		return t, err
	}
	if t.Checkpoint, err = s.catalog.Generator(ctx, style, id); err == nil {
		t.Generator, err = s.catalog.Library.On(gpu).Generator(ctx, t.Checkpoint)
	}
	return t, err
}

// Restyle implements the serve stage's generators.
func (t Trial) Restyle(ctx context.Context, asked serve.Options, texts []string) (serve.Restyled, error) {
	return t.style.Restyle(ctx, t.Generator, t.Checkpoint, asked, texts)
}

// Try restyles with a trial, and without corrections. A width of 0 is the checkpoint's own, and it returns the checkpoint with the widths that it used.
func (s *Server) Try(ctx context.Context, id string, asked serve.Options, texts []string) ([]string, schemas.Checkpoint, error) {
	t, err := s.OpenTrial(ctx, asked.Style, id, "")
	if err != nil {
		return nil, t.Checkpoint, err
	}
	t.style.Correction = func(string) string { return "" }
	restyled, err := t.Restyle(ctx, asked, prose.Each(texts, prose.Tidy))
	options := serving.OptionsOf(asked, t.Checkpoint)
	t.Beams, t.Candidates = options.Width(), max(1, options.Candidates)
	return restyled.Texts(), t.Checkpoint, errors.Join(err, t.Close())
}
