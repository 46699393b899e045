// Package hotswap keeps each style's current model loaded, and replaces it without failing a call.
package hotswap

import (
	"cmp"
	"context"
	"io"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/idiolect/idiolect/schemas"
)

const (
	watchInterval = 200 * time.Millisecond
	retryInterval = 10 * time.Second
)

// Source tells which checkpoints have been promoted.
type Source interface {
	// Sync makes Promoted current.
	Sync(ctx context.Context) error
	// Promoted lists a model's checkpoints of a kind, oldest first.
	Promoted(model, kind string) []schemas.Checkpoint
	// Tainted reports whether a checkpoint has learnt from text that was forgotten since.
	Tainted(ctx context.Context, checkpoint schemas.Checkpoint) (bool, error)
	// Loaded is told after each try at a newest checkpoint what is in use, which may be nothing, and why if that is not it.
	Loaded(ctx context.Context, newest schemas.Checkpoint, inUse string, problem error)
}

// Cache holds the models of one kind. A style's is loaded at first use, and again after others have pushed it out.
type Cache[M io.Closer] struct {
	source Source
	kind   string
	load   func(context.Context, schemas.Checkpoint) (M, error)
	room   int64
	inUse  *semaphore.Weighted // of room, by the calls under way: their models cannot be unloaded

	stop       context.CancelFunc
	background sync.WaitGroup

	mu    sync.Mutex
	slots map[string]*slot[M]
	uses  int64
}

type slot[M io.Closer] struct {
	loading sync.Mutex
	failed  failure    // under loading
	current *loaded[M] // under the cache's mu, as are the next two
	used    int64      // the cache's uses at its latest
	evicted bool       // so it is loaded again only for a call
}

// failure is the latest of a newest checkpoint.
type failure struct {
	checkpoint string
	err        error
	at         time.Time
	tainted    map[string]bool // of the earlier ones. Forgetting always makes another checkpoint the newest, so these hold
}

type loaded[M io.Closer] struct {
	model      M
	checkpoint schemas.Checkpoint
	users      sync.WaitGroup
}

// New starts watching for checkpoints. Load must return a model that is verified and warm. Room is in bytes
// of their files. The model that was loaded last stays, whatever its size.
func New[M io.Closer](source Source, kind string, room int64, load func(context.Context, schemas.Checkpoint) (M, error)) *Cache[M] {
	ctx, stop := context.WithCancel(context.Background())
	s := &Cache[M]{source: source, kind: kind, room: room, inUse: semaphore.NewWeighted(room), load: load, stop: stop, slots: map[string]*slot[M]{}}
	s.background.Go(func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(watchInterval):
			}
			s.mu.Lock()
			styles := slices.DeleteFunc(slices.Collect(maps.Keys(s.slots)), func(style string) bool { return s.slots[style].evicted })
			s.mu.Unlock()
			for _, style := range styles {
				_ = s.Refresh(ctx, style) // logged there, and returned to the style's next user
			}
		}
	})
	return s
}

// Use calls use with a style's model, which stays open until that returns. It returns
// the model's checkpoint; if the style has none, that is zero and use is not called.
func (s *Cache[M]) Use(ctx context.Context, style string, use func(M, schemas.Checkpoint) error) (schemas.Checkpoint, error) {
	if history := s.source.Promoted(style, s.kind); len(history) > 0 {
		bytes := min(s.room, size(history[len(history)-1]))
		if err := s.inUse.Acquire(ctx, bytes); err != nil {
			return schemas.Checkpoint{}, err
		}
		defer s.inUse.Release(bytes)
	}
	held := s.hold(style)
	for held == nil { // again only if other styles pushed it out at once
		if err := s.source.Sync(ctx); err != nil {
			return schemas.Checkpoint{}, err
		}
		err := s.Refresh(ctx, style)
		if held = s.hold(style); held == nil && (err != nil || len(s.source.Promoted(style, s.kind)) == 0) {
			return schemas.Checkpoint{}, err
		}
	}
	defer held.users.Done()
	return held.checkpoint, use(held.model, held.checkpoint)
}

func (s *Cache[M]) hold(style string) *loaded[M] {
	s.mu.Lock()
	defer s.mu.Unlock()
	slot := s.slots[style]
	if slot == nil || slot.current == nil {
		return nil
	}
	slot.current.users.Add(1)
	s.uses++
	slot.used = s.uses
	return slot.current
}

// Refresh swaps in the newest checkpoint that loads, and returns why the newest of all did not.
func (s *Cache[M]) Refresh(ctx context.Context, style string) (problem error) {
	promoted := len(s.source.Promoted(style, s.kind)) > 0
	s.mu.Lock()
	if s.slots[style] == nil && promoted {
		s.slots[style] = new(slot[M])
	}
	slot := s.slots[style]
	s.mu.Unlock()
	if slot == nil {
		return nil
	}

	slot.loading.Lock()
	defer slot.loading.Unlock()
	s.mu.Lock()
	current, evicted := slot.current, slot.evicted
	s.mu.Unlock()
	history := s.source.Promoted(style, s.kind)
	if len(history) == 0 { // the style's models have been withdrawn
		s.swap(slot, nil)
		return nil
	}
	newest, earlier, failed := history[len(history)-1], history[:len(history)-1], &slot.failed
	if current.is(newest) {
		return nil
	} else if failed.checkpoint == newest.ID && time.Since(failed.at) < retryInterval && !evicted {
		return failed.err
	}
	if problem = s.bringIn(ctx, slot, current, newest); ctx.Err() != nil {
		return ctx.Err()
	} else if problem == nil {
		*failed = failure{}
		s.source.Loaded(ctx, newest, newest.ID, nil)
		return nil
	}
	if failed.checkpoint != newest.ID {
		failed.checkpoint, failed.tainted = newest.ID, map[string]bool{}
	}
	failed.err, failed.at = problem, time.Now()
	if current != nil { // as after a rollback to one that does not load
		earlier = slices.Insert(slices.Clone(earlier), 0, current.checkpoint)
	}
	inUse, err := s.fallBack(ctx, slot, current, earlier)
	if err == nil {
		s.source.Loaded(ctx, newest, inUse, problem)
	}
	return problem
}

// fallBack puts in use the latest of some checkpoints that loads and has learnt nothing forgotten, or else none. It returns its id.
func (s *Cache[M]) fallBack(ctx context.Context, slot *slot[M], current *loaded[M], earlier []schemas.Checkpoint) (_ string, err error) {
	for _, checkpoint := range slices.Backward(earlier) {
		tainted, known := slot.failed.tainted[checkpoint.ID]
		if !known {
			if tainted, err = s.source.Tainted(ctx, checkpoint); err != nil {
				return "", err
			}
			slot.failed.tainted[checkpoint.ID] = tainted
		}
		if !tainted && (current.is(checkpoint) || s.bringIn(ctx, slot, current, checkpoint) == nil) {
			return checkpoint.ID, nil
		} else if ctx.Err() != nil {
			return "", ctx.Err()
		}
	}
	s.swap(slot, nil)
	return "", nil
}

func (s *Cache[M]) bringIn(ctx context.Context, slot *slot[M], current *loaded[M], checkpoint schemas.Checkpoint) error {
	model, err := s.load(ctx, checkpoint)
	if err != nil {
		return err
	}
	if current != nil {
		slog.Info("swapping in a new "+s.kind, "checkpoint", checkpoint.ID)
	}
	s.swap(slot, &loaded[M]{model: model, checkpoint: checkpoint})
	return nil
}

func (l *loaded[M]) is(checkpoint schemas.Checkpoint) bool {
	return l != nil && l.checkpoint.ID == checkpoint.ID
}

// swap also unloads the least recently used models for which there is no room any more.
func (s *Cache[M]) swap(into *slot[M], next *loaded[M]) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.unload(into)
	if into.current, into.evicted = next, false; next == nil {
		return
	}
	room := s.room - size(next.checkpoint)
	for _, other := range slices.SortedFunc(maps.Values(s.slots), func(a, b *slot[M]) int { return cmp.Compare(b.used, a.used) }) {
		if other != into && other.current != nil {
			if room -= size(other.current.checkpoint); room < 0 {
				s.unload(other)
				other.evicted = true
			}
		}
	}
}

// unload closes a slot's model once the calls under way have finished with it.
func (s *Cache[M]) unload(from *slot[M]) {
	if old := from.current; old != nil {
		from.current = nil
		s.background.Go(func() {
			old.users.Wait()
			_ = old.model.Close()
		})
	}
}

// size leaves out the files in folders, which only training reads.
func size(checkpoint schemas.Checkpoint) (bytes int64) {
	for _, file := range checkpoint.Files {
		if !strings.Contains(file.Path, "/") {
			bytes += file.Size
		}
	}
	return bytes
}

// Close frees every model. No call of Use may follow.
func (s *Cache[M]) Close() error {
	s.stop()
	s.background.Wait()
	for _, slot := range s.slots {
		s.swap(slot, nil)
	}
	s.background.Wait()
	return nil
}
