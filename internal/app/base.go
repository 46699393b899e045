package app

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/idiolect/idiolect/internal/text/language"
	"github.com/idiolect/idiolect/internal/vectors/sampling"
	"github.com/idiolect/idiolect/schemas"
)

// A base is tried on so many of a style's sentences. A refusal on only a few, which may be strays, is not remembered.
const sentencesTried, sentencesTrusted = 500, 20

// unfitBase says why a style's first job could not learn from its sentences, or nothing.
func (a *App) unfitBase(ctx context.Context, style schemas.Style) (string, error) {
	key := fmt.Sprint(style.Name, " ", style.Language, " ", style.Base, " ", style.ExtendVocabulary)
	if reason, known := a.unfit.Load(key); known {
		return reason.(string), nil
	}
	space, opened := a.spaces.peek(a.embedderModel(style)) // every stage that makes pairs has opened it
	if !opened || style.Base == "" && language.Primary(style.Language) == language.English || a.State.Jobs.Serving(style.Name).ID != "" {
		return "", nil
	}
	points, _, err := sampling.Sentences(ctx, space.store, style.Name, sentencesTried)
	if err != nil || len(points) == 0 {
		return "", err
	}
	texts := make([]string, len(points))
	for i, point := range points {
		texts[i] = point.Text
	}
	reason, err := a.training().Unfit(ctx, style, texts)
	if ctx.Err() != nil {
		return "", ctx.Err()
	} else if err != nil { // it may be a folder on the trainer's machine, or nobody may mean to train
		slog.Warn("cannot check that the base can write a style, and going on", "style", style.Name, "cause", err)
	}
	if reason == "" || len(points) >= sentencesTrusted {
		a.unfit.Store(key, reason)
	}
	return reason, nil
}
