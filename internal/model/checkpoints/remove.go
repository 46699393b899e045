package checkpoints

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/minio/minio-go/v7"

	"github.com/idiolect/idiolect/internal/state"
	"github.com/idiolect/idiolect/schemas"
)

// Each visits the name of every checkpoint and workspace, with its job. In a bucket, an old version of an object counts.
func (s Store) Each(ctx context.Context, visit func(name, job string)) error {
	seen := map[string]bool{}
	return s.Remove(ctx, func(name, job string) bool {
		if !seen[name] && !strings.HasSuffix(name, ".lock") {
			seen[name] = true
			visit(name, job)
		}
		return false
	})
}

// Remove deletes the checkpoints and workspaces that are unwanted, with any old versions and unfinished uploads.
func (s Store) Remove(ctx context.Context, unwanted func(name, job string) bool) error {
	return s.remove(ctx, []string{".", workFolder}, true, func(key string) bool {
		name, _, _ := strings.Cut(strings.TrimPrefix(key, workFolder+"/"), "/")
		if match := ofAJob.FindStringSubmatch(name); match != nil {
			return unwanted(name, match[1]+"-"+match[2])
		}
		return name != workFolder && unwanted(name, "")
	})
}

// Shed deletes what the store has of some checkpoints beyond their lists of files: the weights, or all.
func (s Store) Shed(ctx context.Context, all []schemas.Checkpoint) error {
	folders, pruned, trimmed := []string{"."}, map[string]bool{}, map[string]bool{}
	for _, c := range all {
		if !safeName.MatchString(c.ID) {
			continue
		} else if pruned[c.ID] = len(c.Files) == 0; !pruned[c.ID] && !slices.ContainsFunc(c.Files, state.Trains) {
			folders, trimmed[c.ID] = append(folders, c.ID), true
		}
	}
	return s.remove(ctx, folders, false, func(key string) bool {
		name, file, _ := strings.Cut(key, "/")
		return pruned[name] || trimmed[name] && state.Trains(schemas.File{Path: file + "/"})
	})
}

// remove looks at the entries of some local folders, and at every object.
func (s Store) remove(ctx context.Context, folders []string, thorough bool, lost func(key string) bool) error {
	for _, folder := range folders {
		entries, err := os.ReadDir(filepath.Join(s.dir, folder))
		for i := 0; err == nil && i < len(entries); i++ {
			if key := path.Join(folder, entries[i].Name()); lost(key) {
				err = os.RemoveAll(filepath.Join(s.dir, key))
			}
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return s.unusable(err)
		}
	}
	if s.bucket == nil {
		return nil
	}
	return s.unusable(s.bucket.removeAll(ctx, thorough, lost))
}

// removeAll needs the rights to versions and unfinished uploads only if it must be thorough. The usual policy has neither.
func (b *bucket) removeAll(ctx context.Context, thorough bool, lost func(key string) bool) error {
	versioning, err := b.client.GetBucketVersioning(ctx, b.name)
	if err != nil && (thorough || !refused(err)) && minio.ToErrorResponse(err).Code != minio.NotImplemented { // as with a store that has no versions
		return err
	}
	for object := range b.client.ListObjectsIter(ctx, b.name, minio.ListObjectsOptions{Prefix: b.prefix, Recursive: true, WithVersions: versioning.Status != ""}) {
		if object.Err == nil && lost(strings.TrimPrefix(object.Key, b.prefix)) {
			object.Err = b.client.RemoveObject(ctx, b.name, object.Key, minio.RemoveObjectOptions{VersionID: object.VersionID})
		}
		if object.Err != nil {
			return object.Err
		}
	}
	listing, stop := context.WithCancel(ctx)
	defer stop()
	for upload := range b.client.ListIncompleteUploads(listing, b.name, b.prefix, true) {
		if upload.Err == nil && lost(strings.TrimPrefix(upload.Key, b.prefix)) {
			upload.Err = minio.Core{Client: b.client}.AbortMultipartUpload(ctx, b.name, upload.Key, upload.UploadID)
		}
		if upload.Err != nil && (thorough || !refused(upload.Err)) {
			return upload.Err
		}
	}
	return ctx.Err()
}
