package assets

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Converter writes the ONNX form of the safetensors model in one folder to another.
type Converter func(ctx context.Context, from, to string) error

// Graph returns a folder with a model's onnx/model.onnx: a published one, in int8 if there is such, or else a converted one.
func (c Cache) Graph(ctx context.Context, name, variant string, convert Converter) (string, error) {
	if path, ok := Folder(name); ok && exists(filepath.Join(path, "onnx", "model.onnx")) {
		return path, nil
	} else if !ok && !c.has(convertedFolder(name, variant)) {
		dir, err := c.published(ctx, name)
		if !errors.Is(err, errNoWeights) {
			return dir, err
		}
	}
	return c.Converted(ctx, name, variant, convert)
}

// published asks the hub nothing about a model that an earlier call has found to lack int8.
func (c Cache) published(ctx context.Context, name string) (string, error) {
	lacks := modelFolder(name, Quantized) + ".absent"
	if !c.has(lacks) {
		if dir, err := c.Model(ctx, name, Quantized); !errors.Is(err, errNoWeights) {
			return dir, err
		}
		if _, err := c.ensure(ctx, lacks, func(string) error { return nil }); err != nil {
			return "", err
		}
	}
	return c.Model(ctx, name, ONNX)
}

func (c Cache) has(folder string) bool { return exists(filepath.Join(c.Dir, folder, ".complete")) }

// Converted converts a model once. The variant tells apart the ways in which that is done.
func (c Cache) Converted(ctx context.Context, name, variant string, convert Converter) (string, error) {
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
