// Package assets fetches what idiolect needs but does not ship: models, ONNX
// Runtime and a Python environment. They live in a cache that all homes share.
package assets

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// Cache finds an asset on disk, fetching it the first time. Processes may share a folder.
type Cache struct {
	Dir      string
	Progress io.Writer // receives progress bars and installer output
	Offline  bool      // makes an asset that is not there an error
}

// DefaultDir is IDIOLECT_CACHE, or else a folder in the user's cache.
func DefaultDir() (string, error) {
	if dir := os.Getenv("IDIOLECT_CACHE"); dir != "" {
		return filepath.Abs(dir)
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("no folder for downloads (%w): set IDIOLECT_CACHE", err)
	}
	return filepath.Join(dir, "idiolect"), nil
}

// marker is the file that says that an asset's folder is whole.
const marker = ".complete"

func (c Cache) has(name string) bool { return exists(filepath.Join(c.Dir, name, marker)) }

// ensure returns the folder of the named asset, calling fill unless an earlier call completed.
// An interrupted fill leaves its files for the next one to continue from.
func (c Cache) ensure(ctx context.Context, name string, fill func(dir string) error) (string, error) {
	dir := filepath.Join(c.Dir, name)
	if c.has(name) {
		return dir, nil
	}
	if c.Offline {
		return "", errors.New("it is not in the cache: run `idiolect setup`, with the same settings")
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", fmt.Errorf("cannot write to the cache (%w): set IDIOLECT_CACHE to a writable folder", err)
	}
	lock := flock.New(dir + ".lock")
	if _, err := lock.TryLockContext(ctx, 200*time.Millisecond); err != nil {
		return "", err
	}
	defer func() { _ = lock.Unlock() }()
	if c.has(name) {
		return dir, nil
	}
	if err := fill(dir); err != nil {
		return "", err
	}
	return dir, os.WriteFile(filepath.Join(dir, marker), nil, 0o644)
}

func (c Cache) say(format string, args ...any) {
	_, _ = fmt.Fprintf(c.Progress, format+"\n", args...)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// DisableTelemetry turns off the reporting built into ONNX Runtime and Hugging Face's
// libraries, for this process and its children. Call it before loading either.
func DisableTelemetry() {
	for _, name := range []string{"ORT_DISABLE_TELEMETRY", "HF_HUB_DISABLE_TELEMETRY", "HF_HUB_DISABLE_UPDATE_CHECK"} {
		_ = os.Setenv(name, "1")
	}
}
