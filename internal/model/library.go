// Package model has the checkpoints: the Library opens them, the Catalog says which one serves a style,
// and the Server keeps those loaded.
package model

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/idiolect/idiolect/internal/inference"
	"github.com/idiolect/idiolect/internal/inference/vllm"
	"github.com/idiolect/idiolect/internal/model/checkpoints"
	"github.com/idiolect/idiolect/internal/model/pretrained"
	"github.com/idiolect/idiolect/internal/restyle"
	"github.com/idiolect/idiolect/schemas"
)

// Library opens pretrained models, and the checkpoints of a store.
type Library struct {
	*pretrained.Models
	Store  checkpoints.Store
	Remote vllm.Server // which runs the adapters, unless it is zero
	gpu    string
}

// On is the library with a kind of GPU, if any, on which PyTorch runs the adapters that Remote does not.
func (l *Library) On(gpu string) *Library {
	own := *l
	own.gpu = gpu
	return &own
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
	return Load(ctx, l, k, func(dir string) (*restyle.Generator, error) { return restyle.Load(dir, l.engines(ctx, k)) })
}

func (l *Library) engines(ctx context.Context, k schemas.Checkpoint) restyle.Engines {
	if l.Remote.URL != "" {
		return l.remote(ctx, k.Base)
	} else if l.gpu != "" {
		return l.inPyTorch(ctx, k)
	}
	return l.Bases(ctx, k.Base).Engine
}

func (l *Library) inPyTorch(ctx context.Context, k schemas.Checkpoint) restyle.Engines {
	return func(dir string, m inference.Manifest) (restyle.Engine, func() error, error) {
		base, errBase := l.BaseOf(ctx, k, dir)
		trainer, err := l.Trainer(ctx)
		if err = cmp.Or(errBase, err); err != nil {
			return nil, nil, err
		}
		running, err := trainer.Start(ctx, l.gpu, base, dir)
		if err != nil {
			return nil, nil, err
		}
		return inference.Stepping(m, running.Next), running.Close, nil
	}
}

func (l *Library) remote(ctx context.Context, base string) restyle.Engines {
	return func(dir string, m inference.Manifest) (restyle.Engine, func() error, error) {
		dir, err := filepath.Abs(dir)
		if err != nil {
			return nil, nil, err
		}
		adapter, err := l.Remote.Load(ctx, base, dir, m)
		if err != nil {
			return nil, nil, err
		}
		return adapter, adapter.Close, nil
	}
}

// IsAdapter reports whether a generator is an adapter. Its files are then all that serving and further training need, beside its base.
func IsAdapter(k schemas.Checkpoint) bool {
	return slices.ContainsFunc(k.Files, func(file schemas.File) bool { return file.Path == inference.AdapterFile })
}
