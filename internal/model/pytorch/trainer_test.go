package pytorch_test

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/idiolect/idiolect/internal/model/pytorch"
	"github.com/idiolect/idiolect/internal/testkit"
	"github.com/idiolect/idiolect/internal/testkit/trainertest"
)

// parentVariable turns the test binary into a process that runs the given job until it is killed.
const parentVariable = "TRAINER_TEST_PARENT"

type parentTask struct {
	Trainer pytorch.Trainer
	Job     pytorch.Job
}

func TestMain(m *testing.M) {
	spec := os.Getenv(parentVariable)
	if spec == "" {
		os.Exit(m.Run())
	}
	var task parentTask
	err := json.Unmarshal([]byte(spec), &task)
	if err == nil {
		task.Job.SaveSeconds = 1e-9
		_, err = task.Trainer.Run(context.Background(), task.Job, func(p pytorch.Progress) { fmt.Println(p.Step) })
	}
	fmt.Fprintln(os.Stderr, "the job ended before the kill:", err)
	os.Exit(1)
}

func TestRun(t *testing.T) {
	tr := pytorch.Trainer{Python: testkit.Python(t), Dir: t.TempDir()}
	pairs := trainertest.Pairs(400)
	first := inNewFolders(t, pytorch.Job{
		Kind: pytorch.Generator, Base: filepath.Join(trainertest.TinyBases(t, "t5"), "t5"), Device: "cpu",
		New: append(slices.Clone(pairs[:40]),
			pytorch.Pair{Neutral: "Go.", Stylized: strings.Repeat("Hence, ", 300)},
			pytorch.Pair{Neutral: "Hello.", Stylized: "你好。"}),
		Validation: pairs[390:], Epochs: 6, BatchSize: 4, LearningRate: 0.05, Seed: 7,
	})
	var log strings.Builder
	var losses []float64
	whole, err := tr.Run(t.Context(), first, func(p pytorch.Progress) {
		log.WriteString(p.Message + "\n")
		if p.Step > 0 {
			losses = append(losses, p.Loss)
		}
	})
	if err != nil {
		t.Fatal(err)
	}

	t.Run("reports what it did", func(t *testing.T) {
		if whole.Examples != 40 || whole.Skipped != 2 || whole.Steps < 6*40/4 || whole.Steps%6 != 0 || whole.ResumedAt != 0 {
			t.Errorf("result = %+v", whole)
		}
		if len(losses) != whole.Steps || whole.TrainLoss > losses[0]/2 || whole.ValidationLoss <= 0 {
			t.Errorf("result = %+v after losses %v", whole, losses)
		}
		for _, want := range []string{"training on cpu", "1 longer than 256 tokens", "outside the model's vocabulary"} {
			if !strings.Contains(log.String(), want) {
				t.Errorf("no message says %q:\n%s", want, log.String())
			}
		}
	})

	t.Run("resumes after a kill and a cancellation", func(t *testing.T) {
		t.Parallel()
		job := inNewFolders(t, first)
		killParentAtStep(t, tr, job, "5")

		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		var steps []int
		_, err := tr.Run(ctx, job, func(p pytorch.Progress) {
			if p.Phase == "train" {
				if steps = append(steps, p.Step); len(steps) == 3 {
					cancel()
				}
			}
		})
		if !errors.Is(err, context.Canceled) || steps[0] < 5 {
			t.Fatalf("after the kill: steps %v, error %v", steps, err)
		}

		resumed, err := tr.Run(t.Context(), job, nil)
		if err != nil {
			t.Fatal(err)
		}
		if last := steps[len(steps)-1]; resumed.ResumedAt != last || last == whole.Steps {
			t.Errorf("resumed at step %d after stopping at %d of %d", resumed.ResumedAt, last, whole.Steps)
		}
		if resumed.TrainLoss != whole.TrainLoss || !bytes.Equal(weights(t, job), weights(t, first)) {
			t.Errorf("the interrupted run (%+v) gave another model than the whole one (%+v)", resumed, whole)
		}
	})

	t.Run("continues from a parent", func(t *testing.T) {
		t.Parallel()
		job := pytorch.Job{
			Kind: pytorch.Generator, Base: filepath.Join(first.OutDir, "weights"), Device: "cpu",
			New: pairs[:3], Earlier: pairs[3:], Epochs: 1,
			WorkDir: first.WorkDir, // its state belongs to the parent's job and must be ignored
			OutDir:  t.TempDir(),
		}
		var opening float64
		result, err := tr.Run(t.Context(), job, func(p pytorch.Progress) {
			if p.Step == 1 {
				opening = p.Loss
			}
		})
		if err != nil {
			t.Fatal(err)
		}
		if result.Examples != 3+256 || result.ResumedAt != 0 || result.ValidationLoss != 0 {
			t.Errorf("result = %+v", result)
		}
		if opening == 0 || opening > losses[0]/2 {
			t.Errorf("the first loss is %v, and was %v for the parent", opening, losses[0])
		}
	})

	t.Run("splits its batches when memory runs out", func(t *testing.T) {
		t.Parallel()
		// This interpreter is a stand-in for a small device: it refuses to embed more than two rows.
		small := pytorch.Trainer{Python: filepath.Join(t.TempDir(), "python"), Dir: tr.Dir}
		check(t, os.WriteFile(small.Python, []byte("#!"+tr.Python+`
import sys, torch
embed = torch.nn.Embedding.forward
def scarce(self, ids):
    if self.num_embeddings > 1000 and len(ids) > 2 and torch.is_grad_enabled():
        raise torch.OutOfMemoryError("out of memory")
    return embed(self, ids)
torch.nn.Embedding.forward = scarce
code, sys.argv = sys.argv[2], sys.argv[2:]
exec(code)
`), 0o700))
		result, err := small.Run(t.Context(), inNewFolders(t, first), nil)
		if check(t, err); result.Splits < 2 || result.Steps != whole.Steps || math.Abs(result.TrainLoss-whole.TrainLoss) > 0.02*whole.TrainLoss {
			t.Errorf("in parts: %+v\nwhole: %+v", result, whole)
		}
	})

	t.Run("contrasts, and keeps no MLP", func(t *testing.T) {
		t.Parallel()
		testContrast(t, tr, first)
	})

	t.Run("fails when the loss diverges", func(t *testing.T) {
		t.Parallel()
		job := inNewFolders(t, first)
		job.LearningRate = 1e30
		_, err := tr.Run(t.Context(), job, nil)
		wantError(t, err, "diverged", "lower the learning rate")
		if _, err := os.Stat(filepath.Join(job.OutDir, "model.json")); err == nil {
			t.Error("a diverged model was exported")
		}
	})
}

func TestRunRefusesBadJobs(t *testing.T) {
	tr := pytorch.Trainer{Python: testkit.Python(t), Dir: t.TempDir()}
	pickled := t.TempDir()
	for _, name := range []string{"config.json", "tokenizer.json", "pytorch_model.bin"} {
		check(t, os.WriteFile(filepath.Join(pickled, name), nil, 0o600))
	}
	for want, change := range map[string]func(*pytorch.Job){
		"unknown kind":           func(j *pytorch.Job) { j.Kind = "poet" },
		"unknown precision":      func(j *pytorch.Job) { j.Precision = "int4" },
		"must not be negative":   func(j *pytorch.Job) { j.Epochs = -1 },
		"no pairs":               func(j *pytorch.Job) { j.New = nil },
		"names no out_dir":       func(j *pytorch.Job) { j.OutDir = "" },
		"has no config.json":     func(j *pytorch.Job) { j.Base = t.TempDir() },
		"no safetensors weights": func(*pytorch.Job) {},
	} {
		job := inNewFolders(t, pytorch.Job{Kind: pytorch.Generator, Base: pickled, New: trainertest.Pairs(1)})
		change(&job)
		_, err := tr.Run(t.Context(), job, nil)
		wantError(t, err, want)
	}
}

func TestDevice(t *testing.T) {
	t.Setenv("CUDA_VISIBLE_DEVICES", "")
	tr := pytorch.Trainer{Python: testkit.Python(t), Dir: t.TempDir()}
	_, err := tr.Device(t.Context(), "cuda")
	wantError(t, err, "train.device is cuda", "auto or cpu")

	device, err := tr.Device(t.Context(), "auto")
	processor, _ := os.ReadFile("/proc/cpuinfo")
	if err != nil || device.Kind != "cpu" && device.Kind != "mps" || device.Name == "" || device.BF16 != strings.Contains(string(processor), "avx512_bf16") {
		t.Errorf("auto without CUDA = %+v, %v", device, err)
	}
}

func TestMissingPythonOrLibraries(t *testing.T) {
	dir := t.TempDir()
	tr := pytorch.Trainer{Python: filepath.Join(dir, "bin", "python"), Dir: t.TempDir()}
	_, err := tr.Device(t.Context(), "cpu")
	wantError(t, err, "needs Python", "idiolect setup")

	check(t, exec.CommandContext(t.Context(), testkit.Python(t), "-m", "venv", "--without-pip", dir).Run())
	_, err = tr.Device(t.Context(), "cpu")
	wantError(t, err, "lacks torch, transformers", "pip install")
}

// killParentAtStep runs the job from another process, kills that process and waits for Python to exit.
func killParentAtStep(t *testing.T, tr pytorch.Trainer, job pytorch.Job, step string) {
	t.Helper()
	// Python inherits the writing end of this pipe through its parent, so the end of file marks its exit.
	alive, held, err := os.Pipe()
	check(t, err)
	defer func() { check(t, alive.Close()) }()
	spec, err := json.Marshal(parentTask{tr, job})
	check(t, err)
	self, err := os.Executable()
	check(t, err)

	parent := exec.CommandContext(t.Context(), self)
	parent.Env = append(os.Environ(), parentVariable+"="+string(spec))
	parent.ExtraFiles, parent.Stderr = []*os.File{held}, os.Stderr
	stdout, err := parent.StdoutPipe()
	check(t, err)
	check(t, parent.Start())
	check(t, held.Close())
	for lines := bufio.NewScanner(stdout); lines.Text() != step; {
		if !lines.Scan() {
			t.Fatal("the parent ended by itself:", parent.Wait())
		}
	}
	check(t, parent.Process.Kill())
	wantError(t, parent.Wait(), "killed")
	_, err = io.ReadAll(alive)
	check(t, err)
	if _, err := os.Stat(filepath.Join(job.OutDir, "weights")); err == nil {
		t.Fatal("the trainer outlived its parent and finished")
	}
}

func inNewFolders(t *testing.T, job pytorch.Job) pytorch.Job {
	job.WorkDir, job.OutDir = t.TempDir(), t.TempDir()
	return job
}

func weights(t *testing.T, job pytorch.Job) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(job.OutDir, "weights", "model.safetensors"))
	check(t, err)
	return data
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) || strings.Contains(err.Error(), "Traceback") {
			t.Errorf("error = %v, want a plain one that says %q", err, part)
		}
	}
}
