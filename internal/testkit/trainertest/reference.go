package trainertest

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"testing"

	"github.com/idiolect/idiolect/internal/model/pytorch"
	"github.com/idiolect/idiolect/internal/testkit"
)

// Call is a function in a package's testdata/reference.py, its arguments, and where its answer goes.
type Call struct {
	Name   string         `json:"name"`
	Args   map[string]any `json:"args"`
	Answer any            `json:"-"`
}

// Reference makes all the calls in one process, because starting transformers takes seconds. It is for the packages directly in internal.
func Reference(t testing.TB, calls ...Call) {
	t.Helper()
	request, err := json.Marshal(calls)
	testkit.Check(t, err)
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
		answers[i] = c.Answer
	}
	testkit.Check(t, json.Unmarshal(out, &answers))
}

// Train runs a job on the CPU and returns the checkpoint's folder.
func Train(t testing.TB, job pytorch.Job) string {
	t.Helper()
	job.Device, job.WorkDir, job.OutDir = "cpu", t.TempDir(), t.TempDir()
	_, err := pytorch.Trainer{Python: testkit.Python(t), Dir: t.TempDir()}.Run(t.Context(), job, nil)
	testkit.Check(t, err)
	return job.OutDir
}
