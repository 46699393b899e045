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

// fill copies to a folder what a packing names, the pretrained models that it serves with, and ONNX Runtime.
func (l *Library) fill(ctx context.Context, p *portable.Packing, generator schemas.Checkpoint, judge, folder string) error {
	for _, k := range p.Checkpoints() {
		dir, err := l.Store.Verify(ctx, k, false)
		if err == nil {
			err = copyFiles(k.Files, dir, filepath.Join(folder, k.Kind))
		}
		if err == nil && IsAdapter(k) {
			if dir, err = l.BaseOf(ctx, generator, dir); err == nil {
				p.Base, err = copyMatching(dir, filepath.Join(folder, portable.BaseFolder), "[^.]*.json", "[^.]*.safetensors", "*.jinja")
			}
		}
		if err != nil {
			return err
		}
	}
	if judge != "" {
		nli, err := l.NLI(ctx, judge)
		if err == nil {
			p.Judge, err = copyMatching(nli.Dir, filepath.Join(folder, portable.JudgeFolder), "config.json", "tokenizer.json", "onnx/model.onnx*", "onnx/model_quantized.onnx?data*")
		}
		if err != nil {
			return err
		}
	}
	// Fetching ONNX Runtime takes Python. Only its makers' own build would be accepted.
	path, err := l.RuntimeLibrary(ctx)
	if library := assets.PublishedRuntime(path); library != nil {
		err = os.WriteFile(filepath.Join(folder, assets.RuntimeFile), library, 0o644)
	}
	if err != nil {
		return err
	}
	return p.Write(folder)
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
