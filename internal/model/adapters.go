package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/idiolect/idiolect/internal/inference"
	"github.com/idiolect/idiolect/internal/restyle"
	"github.com/idiolect/idiolect/schemas"
)

// IsAdapter reports whether a generator is an adapter. Its files are then all that serving and further training need, beside its base.
func IsAdapter(k schemas.Checkpoint) bool {
	return slices.ContainsFunc(k.Files, func(file schemas.File) bool { return file.Path == inference.AdapterFile })
}

// sharedBase is in memory while any adapter uses it.
type sharedBase struct {
	mu    sync.Mutex
	base  *inference.Base
	users int
}

// Generator verifies a checkpoint and opens it. The caller closes it.
func (l *Library) Generator(ctx context.Context, k schemas.Checkpoint) (*restyle.Generator, error) {
	return Load(ctx, l, k, func(dir string) (*restyle.Generator, error) { return restyle.Load(dir, l.bases(ctx, k.Base)) })
}

// bases finds an adapter's base in memory, or in the cache, or else by a name, which may be a folder's.
func (l *Library) bases(ctx context.Context, name string) restyle.Bases {
	return func(sum string) (*inference.Base, func() error, error) {
		found, _ := l.shared.LoadOrStore(sum, new(sharedBase))
		shared := found.(*sharedBase)
		shared.mu.Lock()
		defer shared.mu.Unlock()
		if shared.users == 0 {
			dir, err := l.Cache.BaseGraph(ctx, cmp.Or(name, "the base"), sum, inference.BaseVersion, func(dir string) error {
				weights, err := l.Cache.BaseWeights(ctx, name, sum)
				if err != nil {
					return err
				}
				return inference.ConvertBase(ctx, weights, sum, dir)
			})
			if errors.Is(err, inference.ErrOtherBase) {
				err = fmt.Errorf("%w: put those back, import an export of the model, or train again", err)
			} else if err == nil {
				shared.base, err = inference.LoadBase(dir)
			}
			if err != nil {
				return nil, nil, err
			}
		}
		shared.users++
		return shared.base, sync.OnceValue(shared.release), nil
	}
}

func (s *sharedBase) release() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.users--; s.users > 0 {
		return nil
	}
	return s.base.Close()
}

// BaseOf returns the folder of the weights that an adapter was trained on, once they match their sum. Its own files are in dir.
func (l *Library) BaseOf(ctx context.Context, k schemas.Checkpoint, dir string) (string, error) {
	m, err := inference.ReadManifest(dir, schemas.KindGenerator)
	if err != nil {
		return "", err
	}
	weights, err := l.Cache.BaseWeights(ctx, k.Base, m.BaseSHA256)
	if err != nil {
		return "", err
	}
	return weights, inference.CheckBase(weights, m.BaseSHA256)
}
