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

// Rounded is Graph for a model that has been measured in int8. The fp32 graph that the hub has of it is slower and larger,
// so that is taken only where it is in the cache already, or the conversion fails, as on a machine without Python.
func (c Cache) Rounded(ctx context.Context, name, variant string, convert Converter) (string, error) {
	if _, own := Folder(name); own || c.has(convertedFolder(name, variant)) || c.has(modelFolder(name, ONNX)) {
		return c.Graph(ctx, name, variant, convert)
	} else if dir, err := c.quantized(ctx, name); !errors.Is(err, errNoWeights) {
		return dir, err
	}
	dir, failure := c.Converted(ctx, name, variant, convert)
	if failure == nil || ctx.Err() != nil {
		return dir, failure
	} else if dir, err := c.Model(ctx, name, ONNX); err == nil {
		c.say("Using the published fp32 graph of %s, which is slower than int8: %v", name, failure)
		return dir, nil
	}
	return "", failure
}

func (c Cache) published(ctx context.Context, name string) (string, error) {
	if dir, err := c.quantized(ctx, name); !errors.Is(err, errNoWeights) {
		return dir, err
	}
	return c.Model(ctx, name, ONNX)
}

// quantized asks the hub nothing about a model that an earlier call has found to lack int8.
func (c Cache) quantized(ctx context.Context, name string) (string, error) {
	lacks := modelFolder(name, Quantized) + ".absent"
	if !c.has(lacks) {
		if dir, err := c.Model(ctx, name, Quantized); !errors.Is(err, errNoWeights) {
			return dir, err
		}
		if _, err := c.ensure(ctx, lacks, func(string) error { return nil }); err != nil {
			return "", err
		}
	}
	return "", errNoWeights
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
