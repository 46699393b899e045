// Package checkpoints keeps trained models, each under a name that includes a hash of its content:
// in a folder, or in an S3-compatible bucket with a folder as its cache.
package checkpoints

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/idiolect/idiolect/internal/durable"
	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/model/sums"
	"github.com/idiolect/idiolect/internal/state"
	"github.com/idiolect/idiolect/schemas"
)

const (
	// Weights is the part of a checkpoint that only further training reads.
	Weights = state.Weights

	lineageFile   = "checkpoint.json"
	lineageFormat = 1
	outageDelay   = 5 * time.Second
)

// ErrDamaged is wrapped by the error for a checkpoint that the store lacks, or holds in another form than was
// published. A store that cannot be used gives a fault.Outage.
var ErrDamaged = errors.New("missing or damaged")

var safeName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]*$`)

// Store holds checkpoints. Processes may share it.
type Store struct {
	dir    string
	bucket *bucket // nil if dir is the store itself
}

// lineage makes a checkpoint's folder complete without its event.
type lineage struct {
	Format int `json:"format"`
	schemas.Checkpoint
}

// Open takes a path, a file:// URL or s3://bucket/prefix. Only the last uses the endpoint, which may be empty, and the cache folder.
func Open(location, endpoint, cache string) (store Store, err error) {
	if path, ok := strings.CutPrefix(location, "s3://"); ok {
		if store.bucket, err = openBucket(path, endpoint); err != nil {
			return store, err
		}
		location = cache
	}
	store.dir, err = filepath.Abs(strings.TrimPrefix(location, "file://"))
	return store, err
}

func (s Store) String() string {
	if s.bucket != nil {
		return s.bucket.String()
	}
	return s.dir
}

// Check reports a bucket that cannot be used.
func (s Store) Check(ctx context.Context) error {
	if s.bucket == nil {
		return nil
	}
	_, err := s.bucket.folders(ctx, workFolder)
	if err == nil { // of an object that is not there, which takes the right that pruning needs
		err = s.bucket.remove(ctx, workFolder+"/.check")
	}
	return s.unusable(err)
}

func (s Store) unusable(err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	if refused(err) {
		return fault.Setup(fmt.Errorf("the checkpoint store %s refuses (%w): check that the bucket exists, "+
			"checkpoints.endpoint, AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY", s, err))
	}
	return fault.Outage(outageDelay, fmt.Errorf("cannot use the checkpoint store %s (%w): check that it is up and has room", s, err))
}

// Publish sums the files of a folder in a workspace and moves it into the store, whole or not at all.
func (s Store) Publish(ctx context.Context, folder string, checkpoint schemas.Checkpoint) (schemas.Checkpoint, error) {
	s.trimCache(checkpoint)
	files, err := sums.Folder(folder)
	files = slices.DeleteFunc(files, func(f schemas.File) bool { return f.Path == lineageFile }) // an attempt to publish that failed leaves one
	if err != nil {
		return checkpoint, s.unusable(err)
	}
	content := sha256.New()
	for _, file := range files {
		_, _ = fmt.Fprintln(content, file.Path, file.SHA256)
	}
	published := checkpoint
	published.ID, published.Files = fmt.Sprintf("%s-%x", checkpoint.Job, content.Sum(nil)[:4]), files
	data, err := json.MarshalIndent(lineage{lineageFormat, published}, "", "  ")
	if err != nil {
		return checkpoint, err
	}
	err = os.WriteFile(filepath.Join(folder, lineageFile), data, 0o644)
	if s.bucket != nil { // the lineage goes last: only a checkpoint that has one is found
		for _, file := range append(files[:len(files):len(files)], schemas.File{Path: lineageFile}) {
			if err == nil {
				err = s.bucket.put(ctx, published.ID+"/"+file.Path, filepath.Join(folder, file.Path))
			}
		}
	}
	if err == nil {
		// What has this name already is what an earlier attempt left, or a damaged copy.
		if err = os.RemoveAll(filepath.Join(s.dir, published.ID)); err == nil {
			err = durable.Rename(folder, filepath.Join(s.dir, published.ID))
		}
	}
	if err != nil {
		return checkpoint, s.unusable(err)
	}
	return published, nil
}

// Find returns the checkpoint that an earlier run published for a plan before it could announce it, or else the plan.
func (s Store) Find(ctx context.Context, planned schemas.Checkpoint) (_ schemas.Checkpoint, ok bool, err error) {
	names, _ := fs.Glob(os.DirFS(s.dir), planned.Job+"-*")
	if s.bucket != nil {
		if names, err = s.bucket.folders(ctx, planned.Job+"-"); err != nil {
			return planned, false, s.unusable(err)
		}
	}
	for _, name := range names {
		if !safeName.MatchString(name) {
			continue
		}
		path := filepath.Join(s.dir, name, lineageFile)
		if s.bucket != nil {
			if err := s.bucket.get(ctx, name+"/"+lineageFile, path); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return planned, false, s.unusable(err)
			}
		}
		var found lineage
		data, err := os.ReadFile(path)
		if err != nil || json.Unmarshal(data, &found) != nil || found.Format != lineageFormat {
			continue
		}
		if found.Job == planned.Job && found.Model == planned.Model && found.Kind == planned.Kind && found.Digest == planned.Digest &&
			found.Parent == planned.Parent && (planned.Base == "" || found.Base == planned.Base) {
			return found.Checkpoint, true, nil
		}
	}
	return planned, false, nil
}

// Verify returns a local folder with a checkpoint's files once they match their sums: those under
// Weights if weights is true, and otherwise the rest, which serving reads.
func (s Store) Verify(ctx context.Context, checkpoint schemas.Checkpoint, weights bool) (string, error) {
	if !safeName.MatchString(checkpoint.ID) {
		return "", fmt.Errorf("%q names no checkpoint", checkpoint.ID)
	} else if len(checkpoint.Files) == 0 {
		return "", fault.Permanent(fmt.Errorf("checkpoint %s was erased with the text that it had learnt from, or pruned: use a later one", checkpoint.ID))
	} else if weights && !slices.ContainsFunc(checkpoint.Files, state.Trains) {
		return "", fmt.Errorf("checkpoint %s was imported or pruned, and is only for serving, so its training weights are %w", checkpoint.ID, ErrDamaged)
	}
	s.trimCache(checkpoint)
	dir := filepath.Join(s.dir, checkpoint.ID)
	for _, want := range checkpoint.Files {
		if !fs.ValidPath(want.Path) || want.Path == "." {
			return "", fmt.Errorf("checkpoint %s names %q, which is no file inside it", checkpoint.ID, want.Path)
		}
		if state.Trains(want) != weights {
			continue
		}
		got, err := sums.File(s.dir, checkpoint.ID, want.Path)
		if got != want && s.bucket != nil {
			if err = s.bucket.get(ctx, checkpoint.ID+"/"+want.Path, filepath.Join(dir, want.Path)); err == nil {
				got, err = sums.File(s.dir, checkpoint.ID, want.Path)
			}
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", s.unusable(err)
		}
		if got != want {
			return "", fmt.Errorf("checkpoint %s is %w in %s (%s is absent or does not match its SHA-256 sum): restore it, or check checkpoints.url",
				checkpoint.ID, ErrDamaged, s, want.Path)
		}
	}
	return dir, nil
}
