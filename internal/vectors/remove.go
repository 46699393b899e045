package vectors

import (
	"context"
	"errors"
	"path/filepath"
	"strings"

	"github.com/idiolect/idiolect/vectorstore"
)

// Remove deletes a style's unwanted points from every collection that the stream has had. None may be open.
func (v *Spaces) Remove(ctx context.Context, style string, unwanted func(id string) bool) error {
	_, err := v.everywhere(ctx, func(store vectorstore.Store) error {
		byKind := map[string][]string{}
		err := store.Scan(ctx, vectorstore.Filter{Style: style}, func(point vectorstore.Point) error {
			if unwanted(point.ID) {
				byKind[point.Kind] = append(byKind[point.Kind], point.ID)
			}
			return nil
		})
		for kind, ids := range byKind {
			err = errors.Join(err, store.Delete(ctx, kind, ids))
		}
		return err
	})
	return err
}

// Each visits the style's points there, and returns how many collections there are.
func (v *Spaces) Each(ctx context.Context, style string, visit func(id, text string)) (int, error) {
	return v.everywhere(ctx, func(store vectorstore.Store) error {
		return store.Scan(ctx, vectorstore.Filter{Style: style}, func(point vectorstore.Point) error {
			visit(point.ID, point.Text)
			return nil
		})
	})
}

// everywhere goes by what the home and Qdrant hold, whichever embedder is in use now. It closes each store, at which the embedded one writes its file afresh.
func (v *Spaces) everywhere(ctx context.Context, use func(vectorstore.Store) error) (collections int, _ error) {
	within := func(store vectorstore.Store, err error) error {
		if collections++; err != nil {
			return err
		}
		return errors.Join(use(store), store.Close())
	}
	folder := filepath.Join(v.Home, "vectors")
	spaces, err := vectorstore.ListEmbedded(folder)
	for name, space := range spaces {
		if err == nil && name == v.nameOf(space.Embedder) {
			err = within(vectorstore.OpenEmbedded(filepath.Join(folder, name), space))
		}
	}
	if err != nil || v.Settings.QdrantURL == "" {
		return collections, err
	}
	qdrant, err := v.qdrant()
	if err != nil {
		return collections, err
	}
	given := func(name string) bool { return strings.TrimSuffix(name, multilingual) == v.Settings.QdrantCollection }
	spaces, err = vectorstore.ListQdrant(ctx, qdrant, func(name string) bool { return given(name) || strings.HasPrefix(name, v.nameOf("")) })
	for name, space := range spaces {
		if qdrant.Collection = name; err == nil && (given(name) || name == v.nameOf(space.Embedder)) {
			err = within(vectorstore.OpenQdrant(ctx, qdrant, space))
		}
	}
	return collections, err
}
