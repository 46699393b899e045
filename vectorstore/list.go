package vectorstore

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/qdrant/go-client/qdrant"
)

// ListEmbedded returns the spaces of the stores in a folder's subfolders, by the names of those.
func ListEmbedded(parent string) (map[string]Space, error) {
	paths, _ := fs.Glob(os.DirFS(parent), "*/"+journalName)
	spaces := map[string]Space{}
	for _, path := range paths {
		dir := filepath.Dir(path)
		file, err := os.Open(filepath.Join(parent, path))
		if err != nil {
			return nil, err
		}
		info, err := file.Stat()
		if err == nil {
			spaces[dir], err = (&journal{file: file}).readHeader(info.Size())
		}
		if err = errors.Join(err, file.Close()); err != nil {
			return nil, fmt.Errorf("open the vector store in %s: %w", filepath.Join(parent, dir), err)
		}
	}
	return spaces, nil
}

// ListQdrant returns the spaces of the collections that OpenQdrant has created, by their names. It looks only at those that are wanted.
func ListQdrant(ctx context.Context, cfg QdrantConfig, wanted func(collection string) bool) (_ map[string]Space, err error) {
	conn, err := dialQdrant(cfg)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, conn.Close()) }()
	listed, err := conn.client.Collections().List(ctx, &qdrant.ListCollectionsRequest{})
	if err != nil {
		return nil, conn.failed(ctx, "list the collections", err)
	}
	spaces := map[string]Space{}
	for _, collection := range listed.GetCollections() {
		if !wanted(collection.GetName()) {
			continue
		}
		reply, err := conn.client.Collections().Get(ctx, &qdrant.GetCollectionInfoRequest{CollectionName: collection.GetName()})
		if err != nil {
			return nil, conn.failed(ctx, fmt.Sprintf("open the collection %q", collection.GetName()), err)
		}
		if space := spaceOf(reply.GetResult().GetConfig()); space.Embedder != "" {
			spaces[collection.GetName()] = space
		}
	}
	return spaces, nil
}
