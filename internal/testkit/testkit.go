// Package testkit gives tests real parts: a broker, and the models, libraries and interpreter of the usual cache.
package testkit

import (
	"os"
	"testing"

	"github.com/idiolect/idiolect/internal/assets"
)

// The hub's caches seldom lack these models, so tests use them in place of the defaults.
const (
	NLI = "facebook/bart-large-mnli"
	// BART has bart-base's vocabulary.
	BART = "facebook/bart-large-cnn"
)

// Python returns an interpreter that has PyTorch, transformers and tokenizers.
func Python(t testing.TB) string {
	t.Helper()
	path, err := Cache(t).Python(t.Context())
	return must(t, path, err)
}

// Runtime returns the path of ONNX Runtime's shared library.
func Runtime(t testing.TB) string {
	t.Helper()
	path, err := Cache(t).Runtime(t.Context())
	return must(t, path, err)
}

// Model returns the folder of a model with safetensors weights.
func Model(t testing.TB, name string) string {
	t.Helper()
	path, err := Cache(t).Model(t.Context(), name, assets.Safetensors)
	return must(t, path, err)
}

// ONNXModel returns the folder of a model that has onnx/model.onnx.
func ONNXModel(t testing.TB, name string) string {
	t.Helper()
	path, err := Cache(t).Model(t.Context(), name, assets.ONNX)
	return must(t, path, err)
}

// Vocabulary returns the folder of a model's tokenizer.
func Vocabulary(t testing.TB, name string) string {
	t.Helper()
	path, err := Cache(t).Model(t.Context(), name, assets.Vocabulary)
	return must(t, path, err)
}

// Cache is the usual one, with telemetry off.
func Cache(t testing.TB) assets.Cache {
	t.Helper()
	assets.DisableTelemetry()
	dir, err := assets.DefaultDir()
	return assets.Cache{Dir: must(t, dir, err), Progress: os.Stderr}
}

func must(t testing.TB, path string, err error) string {
	t.Helper()
	Check(t, err)
	return path
}
