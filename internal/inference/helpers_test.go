package inference

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/idiolect/idiolect/internal/model/pytorch"
	"github.com/idiolect/idiolect/internal/testkit"
)

// call is a function in testdata/reference.py, its arguments, and where its answer goes.
type call struct {
	Name   string         `json:"name"`
	Args   map[string]any `json:"args"`
	answer any
}

// reference makes all the calls in one process, because starting transformers takes seconds.
func reference(t *testing.T, calls ...call) {
	t.Helper()
	request, err := json.Marshal(calls)
	check(t, err)
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), testkit.Python(t), "testdata/reference.py")
	cmd.Env = append(os.Environ(), "PYTHONPATH=../model/pytorch/python", "PYTHONUTF8=1", "HF_HUB_OFFLINE=1", "OMP_NUM_THREADS=1")
	cmd.Stdin, cmd.Stderr = bytes.NewReader(request), &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("reference.py: %v\n%s", err, &stderr)
	}
	answers := make([]any, len(calls))
	for i, c := range calls {
		answers[i] = c.answer
	}
	check(t, json.Unmarshal(out, &answers))
}

// train runs a job on the CPU and returns the checkpoint's folder.
func train(t *testing.T, job pytorch.Job) string {
	t.Helper()
	job.Device, job.WorkDir, job.OutDir = "cpu", t.TempDir(), t.TempDir()
	_, err := pytorch.Trainer{Python: testkit.Python(t), Dir: t.TempDir()}.Run(t.Context(), job, nil)
	check(t, err)
	return job.OutDir
}

func load[M io.Closer](t *testing.T, open func(string) (M, error), dir string) M {
	t.Helper()
	check(t, Init(testkit.Runtime(t)))
	model, err := open(dir)
	check(t, err)
	t.Cleanup(func() { check(t, model.Close()) })
	return model
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("error = %v, want one that says %q", err, part)
	}
}
