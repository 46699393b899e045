package inference

import (
	"os"
	"path/filepath"
	"testing"

	ort "github.com/yalue/onnxruntime_go"

	"github.com/idiolect/idiolect/internal/testkit"
)

// The tests that load models are parallel, so none is running while this one has the runtime unloaded.
func TestInit(t *testing.T) {
	if ort.IsInitialized() {
		check(t, ort.DestroyEnvironment())
	}
	path := filepath.Join(t.TempDir(), "libonnxruntime.so")
	wantError(t, Init(path), "library is missing")
	check(t, os.WriteFile(path, []byte("not a library"), 0o600))
	wantError(t, Init(path), "is not an ONNX Runtime library")

	check(t, Init(testkit.Runtime(t)))
	check(t, Init(testkit.Runtime(t)))
}

func TestACUDAProviderThatDoesNotLoadIsAnError(t *testing.T) {
	check(t, Init(testkit.Runtime(t)))
	_, err := openSession(filepath.Join(testkit.ONNXModel(t, "Xenova/all-MiniLM-L6-v2"), "onnx", "model.onnx"), nil, nil, onCUDA)
	wantError(t, err, "unset onnx.library")
}

func TestLoadRefusesOtherFolders(t *testing.T) {
	dir := t.TempDir()
	_, err := LoadClassifier(dir)
	wantError(t, err, "is not a checkpoint")
	for content, want := range map[string]string{
		`{"format": 3, "kind": ["generator"]}`:                        "has format 3",
		`{"format": 1, "kind": "classifier"}`:                         "holds a classifier, not a generator",
		`{"format": 1, "kind": "generator", "max_source_tokens": 48}`: "is incomplete",
		`{"format": 2, "kind": "generator", "max_source_tokens": 48, "max_output_tokens": 9, "opening": [1], "closing": [2], "alphabet": "a", "base_sha256": "../x"}`: "is incomplete",
		`{"format": 1, "kin`: "model.json",
	} {
		check(t, os.WriteFile(filepath.Join(dir, "model.json"), []byte(content), 0o600))
		_, _, err := ReadFolder(dir, "generator")
		wantError(t, err, want)
	}
}
