package pretrained

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/idiolect/idiolect/internal/inference"
	"github.com/idiolect/idiolect/internal/restyle"
	"github.com/idiolect/idiolect/schemas"
)

// sharedBase is in memory while any adapter uses it.
type sharedBase struct {
	mu    sync.Mutex
	base  *inference.Base
	users int
}

// Bases finds an adapter's base in memory, or in the cache, or else by a name, which may be a folder's.
func (m *Models) Bases(ctx context.Context, name string) restyle.Bases {
	return func(sum string) (*inference.Base, func() error, error) {
		found, _ := m.shared.LoadOrStore(sum, new(sharedBase))
		shared := found.(*sharedBase)
		shared.mu.Lock()
		defer shared.mu.Unlock()
		if shared.users == 0 {
			dir, err := m.Cache.BaseGraph(ctx, cmp.Or(name, "the base"), sum, inference.BaseVersion, func(dir string) error {
				weights, err := m.Cache.BaseWeights(ctx, name, sum)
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
func (m *Models) BaseOf(ctx context.Context, k schemas.Checkpoint, dir string) (string, error) {
	manifest, err := inference.ReadManifest(dir, schemas.KindGenerator)
	if err != nil {
		return "", err
	}
	weights, err := m.Cache.BaseWeights(ctx, k.Base, manifest.BaseSHA256)
	if err != nil {
		return "", err
	}
	return weights, inference.CheckBase(weights, manifest.BaseSHA256)
}
