package model

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/idiolect/idiolect/internal/assets"
	"github.com/idiolect/idiolect/internal/inference"
	"github.com/idiolect/idiolect/internal/model/portable"
	"github.com/idiolect/idiolect/internal/model/sums"
	"github.com/idiolect/idiolect/schemas"
)

// packPretrained adds a generator's base and NLI model, where it has them, to a folder.
func (l *Library) packPretrained(ctx context.Context, style schemas.Style, generator schemas.Checkpoint, folder string) (base, judge []schemas.File, err error) {
	if IsAdapter(generator) {
		dir, err := l.Store.Verify(ctx, generator, false)
		if err == nil {
			dir, err = l.BaseOf(ctx, generator, dir)
		}
		if err == nil {
			base, err = copyMatching(dir, filepath.Join(folder, portable.BaseFolder), "[^.]*.json", "[^.]*.safetensors", "*.jinja")
		}
		if err != nil {
			return nil, nil, err
		}
	}
	if name := l.CheckerName(style, generator); name != "" {
		nli, err := l.NLI(ctx, name)
		if err != nil {
			return nil, nil, err
		}
		judge, err = copyMatching(nli.Dir, filepath.Join(folder, portable.JudgeFolder), "config.json", "tokenizer.json", "onnx/model.onnx*", "onnx/model_quantized.onnx?data*")
		return base, judge, err
	}
	return base, nil, nil
}

// packRuntime adds ONNX Runtime to a folder, since fetching that takes Python. Only its makers' own build would be accepted.
func (l *Library) packRuntime(ctx context.Context, folder string) (err error) {
	path := l.Settings.ONNXLibrary
	if path == "" {
		if path, err = l.Cache.Runtime(ctx); err != nil {
			return err
		}
	}
	if library := assets.PublishedRuntime(path); library != nil {
		return os.WriteFile(filepath.Join(folder, assets.RuntimeFile), library, 0o644)
	}
	return nil
}

func copyMatching(from, to string, patterns ...string) ([]schemas.File, error) {
	var files []schemas.File
	for _, pattern := range patterns {
		names, _ := fs.Glob(os.DirFS(from), pattern)
		for _, name := range names {
			files = append(files, schemas.File{Path: name})
		}
	}
	if err := copyFiles(files, from, to); err != nil {
		return nil, err
	}
	return sums.Folder(to)
}

// importBase keeps an exported adapter's base in the cache, where the folder is no longer needed.
func (l *Library) importBase(ctx context.Context, p portable.Packing, folder string) error {
	if len(p.Base) == 0 {
		return nil
	}
	m, err := inference.ReadManifest(filepath.Join(folder, schemas.KindGenerator), schemas.KindGenerator)
	if err != nil {
		return err
	}
	return l.Cache.ImportBase(ctx, m.BaseSHA256, func(dir string) error {
		if err := copyFiles(p.Base, filepath.Join(folder, portable.BaseFolder), dir); err != nil {
			return err
		}
		return inference.CheckBase(dir, m.BaseSHA256)
	})
}
