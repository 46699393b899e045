package app

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/idiolect/idiolect/internal/eval"
	"github.com/idiolect/idiolect/internal/model/checkpoints"
	"github.com/idiolect/idiolect/internal/modelcard"
	"github.com/idiolect/idiolect/internal/state/groups"
	"github.com/idiolect/idiolect/schemas"
)

// generator finds one of a style's by its id. An empty id is the served one.
func (a *App) generator(ctx context.Context, style, id string) (schemas.Checkpoint, error) {
	checkpoint, err := a.serving(ctx, style)
	if id != "" {
		checkpoint, err = a.findCheckpoint(ctx, id)
	}
	switch {
	case err != nil:
	case checkpoint.ID == "":
		err = fmt.Errorf("no model yet for style %s: make one with `idiolect learn FILE --style %[1]s`", style)
	case checkpoint.Kind != schemas.KindGenerator || !groups.Has(checkpoint, style):
		err = fmt.Errorf("checkpoint %s is a %s of %s: name a generator of %s", id, checkpoint.Kind, strings.Join(groups.Of(checkpoint), " and "), style)
	}
	return checkpoint, err
}

// Try restyles a text with any of a style's generators, which it loads for the occasion.
func (a *App) Try(ctx context.Context, style, id, text string) (string, error) {
	system, err := a.student(ctx, Examination{Task: eval.Task{Style: style, Inputs: []string{text}}, Checkpoint: id})
	if err != nil {
		return "", err
	}
	return system.Outputs[0], nil
}

// ExportModel writes a generator to a folder for transformers, and returns its id.
func (a *App) ExportModel(ctx context.Context, style, id, folder string) (string, error) {
	checkpoint, err := a.generator(ctx, style, id)
	if err != nil {
		return "", err
	}
	dir, err := a.store.Verify(ctx, checkpoint, true)
	if err != nil {
		return "", err
	}
	settings, err := a.style(ctx, style)
	if err != nil {
		return "", err
	}
	return checkpoint.ID, modelcard.Export(checkpoint, settings.Language, filepath.Join(dir, checkpoints.Weights), folder)
}
