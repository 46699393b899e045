package local

import (
	"bufio"
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/idiolect/idiolect/internal/assets"
)

//go:embed python/idiolect_teacher/*.py
var embedded embed.FS

// tuning comes before the user's environment, which overrides it. The malloc settings keep glibc from
// returning each layer's buffers and faulting them in again, and hold only in its main arena. OpenMP's threads
// spin just long enough to bridge two operations: longer is several times slower once training shares the cores.
var tuning = []string{
	"MALLOC_ARENA_MAX=1", "MALLOC_MMAP_THRESHOLD_=33554432", "MALLOC_TRIM_THRESHOLD_=268435456",
	"GLIBC_TUNABLES=glibc.malloc.hugetlb=1", "GOMP_SPINCOUNT=20000",
}

// process is the Python server, with what it says once it is ready.
type process struct {
	Port    int
	Device  string
	Batches bool // whether it works on several requests at once

	command  *exec.Cmd
	exited   chan struct{}
	lastLine string // of its stderr, to be read once it has exited
}

// launch returns once the server is ready.
func launch(ctx context.Context, python, dir, model string) (*process, error) {
	start, err := assets.PythonArguments(embedded, "idiolect_teacher", dir)
	if err != nil {
		return nil, err
	}
	command := exec.Command(python, append(start, model)...)
	command.Env = environment()
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // Ctrl-C must let the requests under way finish
	stdout, err := command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	stderr, err := command.StderrPipe()
	if err != nil {
		return nil, err
	}
	if _, err = command.StdinPipe(); err == nil { // the server exits when this closes
		err = command.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("%w: check python.interpreter", err)
	}
	p := &process{command: command, exited: make(chan struct{})}
	go p.watch(stderr)
	defer context.AfterFunc(ctx, p.stop)()
	if err := json.NewDecoder(stdout).Decode(p); err != nil {
		p.endsWithin(10 * time.Second) // so that it can say why
		p.stop()
		return nil, p.ending()
	}
	return p, nil
}

// Check compares the engine with the plain model in a folder, and returns what it found and whether that is right.
func Check(ctx context.Context, python, dir, model string) (state string, ok bool, _ error) {
	start, err := assets.PythonArguments(embedded, "idiolect_teacher", dir)
	if err != nil {
		return "", false, err
	}
	var log strings.Builder
	command := exec.CommandContext(ctx, python, append(start, "--check", model)...)
	command.Env, command.Stderr = environment(), &log
	var finding struct {
		State string
		OK    bool
	}
	printed, err := command.Output()
	if err = cmp.Or(err, json.Unmarshal(printed, &finding)); err != nil {
		return "", false, fmt.Errorf("the local teacher fails (%w):\n%s", err, log.String())
	}
	return finding.State, finding.OK, nil
}

func environment() []string {
	return slices.Concat(tuning, os.Environ(), []string{"HF_HUB_OFFLINE=1", "HF_HUB_DISABLE_PROGRESS_BARS=1"})
}

// watch passes the server's warnings on, and returns when it has exited.
func (p *process) watch(stderr io.Reader) {
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		if warning, ok := strings.CutPrefix(lines.Text(), "warning: "); ok {
			slog.Warn(warning)
		} else if line := strings.TrimSpace(lines.Text()); line != "" {
			p.lastLine = line
		}
	}
	_, _ = io.Copy(io.Discard, stderr) // after a line that is too long to scan
	_ = p.command.Wait()
	close(p.exited)
}

func (p *process) endsWithin(wait time.Duration) bool {
	select {
	case <-p.exited:
	case <-time.After(wait):
	}
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

func (p *process) stop() {
	_ = p.command.Process.Kill()
	<-p.exited
}

// ending explains a server that has exited.
func (p *process) ending() error {
	return fmt.Errorf("its server ended (%s: %s); check llm.model, choose a smaller one if memory is short, or set llm.base_url",
		p.command.ProcessState, p.lastLine)
}
