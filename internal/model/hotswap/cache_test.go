package hotswap

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/idiolect/idiolect/internal/testkit"
	"github.com/idiolect/idiolect/schemas"
)

// source and model are stand-ins for the checkpoint topic and an ONNX model.
type source struct {
	sync.Mutex
	promoted []schemas.Checkpoint
}

type model struct{ closed atomic.Bool }

func (m *model) Close() error              { m.closed.Store(true); return nil }
func (*source) Sync(context.Context) error { return nil }

func (*source) Tainted(context.Context, schemas.Checkpoint) (bool, error) { return false, nil }
func (*source) Loaded(context.Context, schemas.Checkpoint, string, error) {}

func (s *source) Promoted(string, string) []schemas.Checkpoint {
	s.Lock()
	defer s.Unlock()
	return slices.Clone(s.promoted)
}

func (s *source) promote(id string) {
	s.Lock()
	defer s.Unlock()
	s.promoted = append(s.promoted, schemas.Checkpoint{ID: id})
}

func TestSwapsFailNoCallAndSkipABrokenCheckpoint(t *testing.T) {
	var topic source
	var refused atomic.Int64
	cache := New(&topic, "", 0, func(_ context.Context, c schemas.Checkpoint) (*model, error) {
		if c.ID[0] == '!' {
			refused.Add(1)
			return nil, errors.New("damaged")
		}
		return new(model), nil
	})
	defer func() { testkit.Check(t, cache.Close()) }()
	var latest *model
	serving := func() (string, error) {
		c, err := cache.Use(t.Context(), "s", func(m *model, _ schemas.Checkpoint) error { latest = m; return nil })
		return c.ID, err
	}
	if id, err := serving(); id != "" || err != nil {
		t.Fatalf("with no checkpoint: %q, %v", id, err)
	}
	topic.promote("!first")
	if _, err := serving(); err == nil {
		t.Fatal("a checkpoint that does not load gave no error")
	}
	topic.promote("0")
	for next := 1; next <= 3; next++ {
		var old *model
		_, err := cache.Use(t.Context(), "s", func(m *model, _ schemas.Checkpoint) error {
			old = m
			topic.promote(fmt.Sprint(next))
			testkit.Eventually(t, "the swap", func() bool {
				id, err := serving()
				testkit.Check(t, err)
				return id == fmt.Sprint(next)
			})
			if m.closed.Load() {
				return errors.New("a model was closed while in use")
			}
			return nil
		})
		testkit.Check(t, err)
		testkit.Eventually(t, "the old model to be freed", old.closed.Load)
	}
	topic.promote("!last")
	testkit.Eventually(t, "the refusal", func() bool { return refused.Load() == 2 })
	if id, err := serving(); id != "3" || err != nil || latest.closed.Load() {
		t.Errorf("after a broken checkpoint: %q, %v", id, err)
	}
}

func TestTheLeastRecentlyUsedModelMakesRoom(t *testing.T) {
	topic := source{promoted: []schemas.Checkpoint{{ID: "c", Files: []schemas.File{{Path: "model.onnx", Size: 10}, {Path: "weights/w", Size: 99}}}}}
	var loads atomic.Int64
	cache := New(&topic, "", 25, func(context.Context, schemas.Checkpoint) (*model, error) { loads.Add(1); return new(model), nil })
	defer func() { testkit.Check(t, cache.Close()) }()
	use := func(style rune) (used *model) {
		_, err := cache.Use(t.Context(), string(style), func(m *model, _ schemas.Checkpoint) error {
			if used = m; m.closed.Load() {
				return errors.New("the model is closed")
			}
			return nil
		})
		if err != nil || used == nil {
			t.Errorf("style %c: %v, %v", style, used, err)
		}
		return used
	}
	a, b := use('a'), use('b')
	use('a')
	use('c')
	testkit.Eventually(t, "b to be unloaded", b.closed.Load)
	if use('a') != a || use('b') == b || loads.Load() != 4 {
		t.Errorf("%d loads", loads.Load())
	}
	var crowd sync.WaitGroup
	for _, style := range strings.Repeat("abcdef", 50) {
		crowd.Go(func() { use(style) })
	}
	crowd.Wait()
}

func TestStylesThatAreAskedForAtOnceTakeTurnsAtTheRoom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		topic := source{promoted: []schemas.Checkpoint{{ID: "c", Files: []schemas.File{{Path: "model.onnx", Size: 10}}}}}
		var loads atomic.Int64
		cache := New(&topic, "", 25, func(context.Context, schemas.Checkpoint) (*model, error) { loads.Add(1); return new(model), nil })
		var calls sync.WaitGroup
		end := make(chan struct{})
		for style := range 12 {
			calls.Go(func() {
				_, _ = cache.Use(t.Context(), fmt.Sprint(style), func(*model, schemas.Checkpoint) error { <-end; return nil })
			})
		}
		if synctest.Wait(); loads.Load() != 2 {
			t.Errorf("%d models are loaded, with room for two", loads.Load())
		}
		close(end)
		if calls.Wait(); loads.Load() < 12 {
			t.Errorf("only %d styles had their turn", loads.Load())
		}
		testkit.Check(t, cache.Close())
	})
}
