// Package checkpoints keeps trained models in a folder, each under a name that includes a hash of its content.
package checkpoints

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/idiolect/idiolect/internal/durable"
	"github.com/idiolect/idiolect/schemas"
)

const (
	// Weights is the part of a checkpoint that only further training reads.
	Weights = "weights"

	lineageFile   = "checkpoint.json"
	lineageFormat = 1
)

var safeName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]*$`)

// Store is a folder of checkpoints. Processes may share it.
type Store struct{ dir string }

// lineage makes a checkpoint's folder complete without its event.
type lineage struct {
	Format int `json:"format"`
	schemas.Checkpoint
}

// Open takes a path or a file:// URL.
func Open(location string) (Store, error) {
	location = strings.TrimPrefix(location, "file://")
	if scheme, _, ok := strings.Cut(location, "://"); ok {
		return Store{}, fmt.Errorf("checkpoints cannot be stored at %s:// URLs: set checkpoints.url to a folder", scheme)
	}
	dir, err := filepath.Abs(location)
	return Store{dir}, err
}

// Workspace locks the folder in which a planned checkpoint is trained. The folder outlives
// a process that is killed, so the next one can resume. Release takes whether to keep it.
func (s Store) Workspace(ctx context.Context, planned schemas.Checkpoint) (dir string, release func(keep bool), err error) {
	name := planned.Job + "-" + planned.Kind + "-" + planned.Digest
	if !safeName.MatchString(name) {
		return "", nil, fmt.Errorf("%q cannot name a folder", name)
	}
	dir = filepath.Join(s.dir, ".work", name)
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return "", nil, fmt.Errorf("cannot write to the checkpoint store (%w): check checkpoints.url", err)
	}
	lock := flock.New(dir + ".lock")
	if _, err := lock.TryLockContext(ctx, 200*time.Millisecond); err != nil {
		return "", nil, err
	}
	return dir, func(keep bool) {
		if !keep {
			_ = os.RemoveAll(dir)
		}
		_ = lock.Unlock()
	}, nil
}

// Publish sums the files of a folder in a workspace and moves it into the store, whole or not at all.
func (s Store) Publish(folder string, checkpoint schemas.Checkpoint) (schemas.Checkpoint, error) {
	content := sha256.New()
	var files []schemas.File
	err := fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		file, err := describe(folder, path)
		files = append(files, file)
		_, _ = fmt.Fprintln(content, file.Path, file.SHA256)
		return err
	})
	if err != nil {
		return checkpoint, err
	}
	published := checkpoint
	published.ID, published.Files = fmt.Sprintf("%s-%x", checkpoint.Job, content.Sum(nil)[:4]), files
	data, err := json.MarshalIndent(lineage{lineageFormat, published}, "", "  ")
	if err == nil {
		err = os.WriteFile(filepath.Join(folder, lineageFile), data, 0o644)
	}
	if err == nil {
		err = durable.Rename(folder, filepath.Join(s.dir, published.ID))
	}
	if err != nil {
		return checkpoint, err
	}
	return published, nil
}

// Find returns the checkpoint that an earlier run published for a plan before it could announce it.
func (s Store) Find(planned schemas.Checkpoint) (schemas.Checkpoint, bool) {
	paths, _ := fs.Glob(os.DirFS(s.dir), planned.Job+"-*/"+lineageFile)
	for _, path := range paths {
		var found lineage
		data, err := os.ReadFile(filepath.Join(s.dir, path))
		if err != nil || json.Unmarshal(data, &found) != nil || found.Format != lineageFormat {
			continue
		}
		if found.Job == planned.Job && found.Kind == planned.Kind && found.Digest == planned.Digest &&
			found.Parent == planned.Parent && (planned.Base == "" || found.Base == planned.Base) {
			return found.Checkpoint, true
		}
	}
	return schemas.Checkpoint{}, false
}

// Verify returns a checkpoint's folder once its files match their sums: those under
// Weights if weights is true, and otherwise the rest, which serving reads.
func (s Store) Verify(checkpoint schemas.Checkpoint, weights bool) (string, error) {
	if !safeName.MatchString(checkpoint.ID) || len(checkpoint.Files) == 0 {
		return "", fmt.Errorf("%q names no checkpoint", checkpoint.ID)
	}
	dir := filepath.Join(s.dir, checkpoint.ID)
	for _, want := range checkpoint.Files {
		if strings.HasPrefix(want.Path, Weights+"/") != weights {
			continue
		}
		got, err := describe(dir, want.Path)
		if err == nil && got != want {
			err = fmt.Errorf("%s does not match its SHA-256 sum", want.Path)
		}
		if err != nil {
			return "", fmt.Errorf("checkpoint %s is missing or damaged in %s (%w): restore it, or check checkpoints.url", checkpoint.ID, s.dir, err)
		}
	}
	return dir, nil
}

func describe(dir, path string) (schemas.File, error) {
	file, err := os.OpenInRoot(dir, path)
	if err != nil {
		return schemas.File{}, err
	}
	sum := sha256.New()
	size, err := io.Copy(sum, file)
	return schemas.File{Path: path, Size: size, SHA256: hex.EncodeToString(sum.Sum(nil))}, errors.Join(err, file.Close())
}
