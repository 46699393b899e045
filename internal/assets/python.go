package assets

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/telemetry/progress"
)

//go:embed requirements.txt
var requirements string

// Python returns an interpreter that has the trainer's and the local teacher's packages, with the build of PyTorch that fits the machine.
func (c Cache) Python(ctx context.Context) (string, error) {
	fitting := fittingBuild(ctx)
	if ctx.Err() != nil { // the card may have gone unseen
		return "", ctx.Err()
	}
	dir, err := c.ensure(ctx, pythonFolder(fitting), func(dir string) error { return c.install(ctx, dir, fitting) })
	if err != nil {
		return "", fmt.Errorf("%w; or set python.interpreter to one that has %s", err, strings.Join(packages(fitting), " "))
	}
	python := filepath.Join(dir, "bin", "python")
	if !exists(python) {
		return "", fmt.Errorf("the Python behind %s is gone: delete that folder to have it built again", dir)
	}
	return python, nil
}

func packages(b build) []string {
	return append([]string{b.requirement()}, strings.Fields(requirements)...)
}

// pythonFolder is named after what is wanted, so an upgrade or a new card builds a new environment.
func pythonFolder(b build) string {
	return fmt.Sprintf("python/%.6x", sha256.Sum256(fmt.Append(nil, packages(b), b.variant)))
}

// install takes only PyTorch itself from its makers' index. What it depends on comes from the user's own.
func (c Cache) install(ctx context.Context, dir string, b build) error {
	c.say("Installing transformers, and PyTorch for %s, in %s", b.purpose, dir)
	if err := newEnvironment(ctx, dir); err != nil {
		return err
	}
	shown := &downloads{bar: progress.Bytes(c.Progress, "Python's packages", b.megabytes*1e6), total: b.megabytes * 1e6}
	defer shown.bar.Close()
	if b.variant != "" {
		index := torchIndex + b.variant
		err := pip(ctx, dir, shown, "install", "--no-compile", "--no-deps", "--retries=1", "--index-url="+index, b.requirement())
		if ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			c.say("pip cannot get %s from %s, so it takes the build for %s: %s to download. It runs on any CPU, and on no older card. "+
				"To try again, delete %s.", b.requirement(), index, usualBuild.purpose, humanize.Bytes(uint64(usualBuild.megabytes*1e6)), dir)
			b, shown.total = usualBuild, usualBuild.megabytes*1e6
		}
	}
	return pip(ctx, dir, shown, append([]string{"install", "--no-compile"}, packages(b)...)...)
}

func newEnvironment(ctx context.Context, dir string) error {
	system, err := systemPython(ctx)
	if err != nil {
		return err
	}
	if output, err := exec.CommandContext(ctx, system, "-m", "venv", dir).CombinedOutput(); err != nil {
		return fmt.Errorf("%s cannot create a virtual environment (%w: %s): install its venv module (python3-venv on Debian)",
			system, err, strings.Join(strings.Fields(string(output)), " "))
	}
	return nil
}

// pip runs an environment's pip, which follows the user's pip configuration.
func pip(ctx context.Context, dir string, out io.Writer, args ...string) error {
	var complaints strings.Builder
	command := exec.CommandContext(ctx, filepath.Join(dir, "bin", "python"), append([]string{"-m", "pip"}, args...)...)
	command.Env = append(os.Environ(), "PIP_DISABLE_PIP_VERSION_CHECK=1", "PIP_NO_INPUT=1", "PIP_NO_CACHE_DIR=1", "PIP_PROGRESS_BAR=off")
	command.Stdout, command.Stderr = out, &complaints
	if err := command.Run(); err != nil {
		return fault.Setup(fmt.Errorf("pip failed (%w):\n%scheck the network and disk space, and try again", err, &complaints))
	}
	return nil
}

var downloading = regexp.MustCompile(`Downloading \S+ \(([\d.]+ [kMG]B)\)`)

// downloads turns pip's output into one bar. A file counts from when it is begun.
type downloads struct {
	bar         *progress.Bar
	done, total int64
}

func (d *downloads) Write(lines []byte) (int, error) {
	for _, match := range downloading.FindAllSubmatch(lines, -1) {
		size, _ := humanize.ParseBytes(string(match[1]))
		d.done += int64(size)
		d.bar.Set(d.done, max(d.done, d.total))
	}
	return len(lines), nil
}

func systemPython(ctx context.Context) (string, error) {
	for _, name := range []string{"python3", "python3.14", "python3.13", "python3.12", "python3.11"} {
		if exec.CommandContext(ctx, name, "-c", "import sys; sys.exit(sys.version_info < (3, 11))").Run() == nil {
			return name, nil
		}
	}
	return "", errors.New("found no Python 3.11 or newer on PATH: install one")
}
