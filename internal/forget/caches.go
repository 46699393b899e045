package forget

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"

	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
)

// Caches are what a home makes from the topics and the checkpoint store, and can make again.
type Caches struct {
	Home  string
	Index string // its file, which is one stream's
}

// mark holds how many erasures the caches have been cleared for.
func (c Caches) mark() string { return c.Index + ".erasures" }

// CatchUp clears a home that another has erased behind, as the workers of a cluster are. Its own vectors have not heard of that either.
func (c Caches) CatchUp(ctx context.Context, kafka *streams.Client) error {
	ends, err := topics.Erasures.Ends(ctx, kafka)
	if err != nil || ends[0] == 0 {
		return err
	}
	lock := flock.New(filepath.Join(c.Home, "locks", "caches"))
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return err
	}
	defer func() { _ = lock.Unlock() }()
	if mark, _ := os.ReadFile(c.mark()); string(mark) == fmt.Sprint(ends[0]) {
		return nil
	} else if err := os.RemoveAll(filepath.Join(c.Home, "vectors")); err != nil {
		return err
	}
	return c.Clear(ctx, kafka)
}

// Clear removes the index, the fetched checkpoints, and the language models and scratch vectors of the styles that have had an erasure.
func (c Caches) Clear(ctx context.Context, kafka *streams.Client) error {
	ends, err := topics.Erasures.Ends(ctx, kafka)
	if err != nil {
		return err
	}
	paths := []string{filepath.Dir(c.Index), filepath.Join(c.Home, "fetched")}
	err = topics.Erasures.Scan(ctx, kafka, func(e schemas.Erasure, _ streams.Record) error {
		if schemas.CheckStyle(e.Style) == nil {
			paths = append(paths, filepath.Join(c.Home, "eval", e.Style), filepath.Join(c.Home, "mining", e.Style))
		}
		return nil
	})
	for _, path := range paths {
		err = errors.Join(err, os.RemoveAll(path))
	}
	if err = errors.Join(err, os.MkdirAll(filepath.Dir(c.Index), 0o700)); err != nil {
		return err
	}
	return renameio.WriteFile(c.mark(), fmt.Append(nil, ends[0]), 0o600)
}
