package assets

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Converter writes the ONNX form of the safetensors model in one folder to another.
type Converter func(ctx context.Context, from, to string) error

// The orders in which a graph's sources are preferred. Safetensors are converted, which takes Python.
var (
	AsPublished = []Format{Quantized, ONNX, Safetensors}
	InInt8      = []Format{Quantized, Safetensors, ONNX}
	Exactly     = []Format{Safetensors}
)

// Graph returns a folder with a model's onnx/model.onnx, from the first of the formats that the cache has, or else that the model has.
// The variant tells apart the ways of converting.
func (c Cache) Graph(ctx context.Context, name, variant string, formats []Format, convert Converter) (string, error) {
	path, own := Folder(name)
	if own && slices.Contains(formats, ONNX) && exists(filepath.Join(path, graphFile)) {
		return path, nil
	}
	at := slices.IndexFunc(formats, func(f Format) bool {
		if f == Safetensors {
			return own || c.has(convertedFolder(name, variant))
		}
		return !own && c.has(modelFolder(name, f))
	})
	if at < 0 && len(formats) > 1 && !c.Offline && hubName.MatchString(name) {
		_, files, err := listRepository(ctx, name)
		if err != nil {
			return "", cannotFetch(name, err)
		}
		at = firstPublished(formats, files)
	}
	if at >= 0 && formats[at] != Safetensors {
		return c.Model(ctx, name, formats[at])
	}
	return c.ensure(ctx, convertedFolder(name, variant), func(dir string) error {
		source, err := c.Model(ctx, name, Safetensors)
		if err != nil {
			return err
		}
		c.say("Converting %s to ONNX (once)", name)
		if err := convert(ctx, source, dir); err != nil {
			return fmt.Errorf("cannot convert model %s to ONNX: %w", name, err)
		}
		return nil
	})
}

// convertedFolder changes when the weights in a user's folder do.
func convertedFolder(name, variant string) string {
	if path, ok := Folder(name); ok {
		if info, err := os.Stat(filepath.Join(path, "model.safetensors")); err == nil {
			path = fmt.Sprint(path, info.Size(), info.ModTime().UnixNano())
		}
		name = fmt.Sprintf("%.8x", sha256.Sum256([]byte(path)))
	}
	return filepath.Join("models", "converted", variant, strings.ReplaceAll(name, "/", "--"))
}
