package pytorch

import (
	"bufio"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/idiolect/idiolect/internal/assets"
)

//go:embed python/idiolect_trainer/*.py
var embedded embed.FS

const (
	// stopGrace is how long a cancelled job has to finish its step and save before it is killed.
	stopGrace = 30 * time.Second
	// longestSilence is how long a job may go without a word before it counts as hung, and is killed.
	longestSilence = 30 * time.Minute
)

// tuning comes before the user's environment, which overrides it. By default glibc returns each large
// tensor to the kernel and faults it in again on the next step, in small pages, and OpenMP threads spin while
// they wait, which slows training several times over when the cores are shared.
var tuning = []string{
	"OMP_WAIT_POLICY=PASSIVE",
	"GLIBC_TUNABLES=glibc.malloc.hugetlb=1",
	"MALLOC_MMAP_MAX_=0",
	"MALLOC_TRIM_THRESHOLD_=4294967296",
	"MALLOC_TOP_PAD_=67108864",
	// oneDNN keeps a plan for each shape of a batch. An adapter's are all different, and 1,024 of them take 2 GB.
	"ONEDNN_PRIMITIVE_CACHE_CAPACITY=64",
	"LRU_CACHE_CAPACITY=64",
}

// call runs the Python package and decodes the event named answer into out.
func (t Trainer) call(ctx context.Context, answer string, out any, report func(Progress), args ...string) error {
	start, err := assets.PythonArguments(embedded, "idiolect_trainer", t.Dir)
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, t.Python, slices.Concat(start, []string{"--supervised"}, args)...)
	cmd.Env = slices.Concat(tuning, os.Environ())
	var stderr tail
	cmd.Stderr = &stderr
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	// The child exits when this pipe closes, which the kernel sees to even if this process is killed.
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	cmd.Cancel = func() error {
		_, err := io.WriteString(stdin, "stop\n")
		return err
	}
	cmd.WaitDelay = stopGrace
	if err := cmd.Start(); err != nil {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		return fmt.Errorf("training needs Python, which did not start (%w): run `idiolect setup`", err)
	}

	hung := time.AfterFunc(longestSilence, func() { _ = cmd.Process.Kill() })
	defer hung.Stop()
	answered, failure := readEvents(stdout, answer, out, func(p Progress) {
		if hung.Reset(longestSilence); report != nil {
			report(p)
		}
	})
	if failure != nil {
		_ = stdin.Close()
	}
	exit := cmd.Wait()
	switch {
	case answered:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case failure != nil:
		return failure
	case exit == nil:
		return fmt.Errorf("the trainer ended without a %s: is %s a Python interpreter?", answer, t.Python)
	case !cmd.ProcessState.Exited():
		return fmt.Errorf("%w (%w)%s", ErrKilled, exit, stderr.quote())
	default:
		return fmt.Errorf("the trainer failed (%w)%s", exit, stderr.quote())
	}
}

// readEvents reads the child's lines up to its answer, its error or the end of its output.
func readEvents(stdout io.Reader, answer string, out any, report func(Progress)) (bool, error) {
	lines := bufio.NewScanner(stdout)
	for lines.Scan() {
		var line struct {
			Event    string `json:"event"`
			DiskFull bool   `json:"disk_full"`
			Progress
		}
		if err := json.Unmarshal(lines.Bytes(), &line); err != nil {
			return false, fmt.Errorf("the trainer wrote %q, which is not an event: %w", lines.Text(), err)
		}
		switch line.Event {
		case answer:
			err := json.Unmarshal(lines.Bytes(), out)
			return err == nil, err
		case "error":
			if line.DiskFull {
				return false, fmt.Errorf("%w (%s)", ErrDiskFull, line.Message)
			}
			return false, errors.New(line.Message)
		case "progress":
			report(line.Progress)
		}
	}
	return false, lines.Err()
}

// tail keeps the end of what is written to it, where a traceback has its cause.
type tail struct{ kept []byte }

func (t *tail) Write(p []byte) (int, error) {
	const limit = 4096
	t.kept = append(t.kept, p...)
	t.kept = t.kept[max(0, len(t.kept)-limit):]
	return len(p), nil
}

func (t *tail) quote() string {
	text := strings.TrimSpace(strings.ToValidUTF8(string(t.kept), ""))
	if text == "" {
		return ""
	}
	return ":\n" + text
}
