// Package model has the checkpoints: the Library opens them, the Catalog says which one serves a style,
// and the Server keeps those loaded.
package model

import (
	"context"
	"fmt"
	"slices"

	"github.com/idiolect/idiolect/internal/inference"
	"github.com/idiolect/idiolect/internal/model/checkpoints"
	"github.com/idiolect/idiolect/internal/model/pretrained"
	"github.com/idiolect/idiolect/internal/restyle"
	"github.com/idiolect/idiolect/schemas"
)

// Library opens pretrained models, and the checkpoints of a store.
type Library struct {
	*pretrained.Models
	Store checkpoints.Store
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

// Generator verifies a checkpoint and opens it. The caller closes it.
func (l *Library) Generator(ctx context.Context, k schemas.Checkpoint) (*restyle.Generator, error) {
	return Load(ctx, l, k, func(dir string) (*restyle.Generator, error) { return restyle.Load(dir, l.Bases(ctx, k.Base)) })
}

// IsAdapter reports whether a generator is an adapter. Its files are then all that serving and further training need, beside its base.
func IsAdapter(k schemas.Checkpoint) bool {
	return slices.ContainsFunc(k.Files, func(file schemas.File) bool { return file.Path == inference.AdapterFile })
}
