package assets

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

//go:embed requirements.txt
var requirements string

// Python returns an interpreter that has the trainer's and the local teacher's packages.
// The environment is named after its requirements, so an upgrade builds a new one.
func (c Cache) Python(ctx context.Context) (string, error) {
	sum := sha256.Sum256([]byte(requirements))
	dir, err := c.ensure(ctx, fmt.Sprintf("python/%x", sum[:6]), func(dir string) error {
		c.say("Installing PyTorch and transformers in %s (several GB, once)", dir)
		return c.pip(ctx, dir, append([]string{"install", "--no-compile"}, strings.Fields(requirements)...)...)
	})
	if err != nil {
		return "", fmt.Errorf("%w; or set python.interpreter to one that has %s", err, strings.Join(strings.Fields(requirements), " "))
	}
	python := filepath.Join(dir, "bin", "python")
	if !exists(python) {
		return "", fmt.Errorf("the Python behind %s is gone: delete that folder to have it built again", dir)
	}
	return python, nil
}

// pip creates a virtual environment in dir and runs its pip, which follows the user's pip configuration.
func (c Cache) pip(ctx context.Context, dir string, args ...string) error {
	system, err := systemPython(ctx)
	if err != nil {
		return err
	}
	if output, err := exec.CommandContext(ctx, system, "-m", "venv", dir).CombinedOutput(); err != nil {
		return fmt.Errorf("%s cannot create a virtual environment (%w: %s): install its venv module (python3-venv on Debian)",
			system, err, strings.Join(strings.Fields(string(output)), " "))
	}
	pip := exec.CommandContext(ctx, filepath.Join(dir, "bin", "python"), append([]string{"-m", "pip"}, args...)...)
	pip.Env = append(os.Environ(), "PIP_DISABLE_PIP_VERSION_CHECK=1", "PIP_NO_INPUT=1", "PIP_NO_CACHE_DIR=1")
	pip.Stdout, pip.Stderr = c.Progress, c.Progress
	if err := pip.Run(); err != nil {
		return fmt.Errorf("pip failed (%w): see its output above, check the network and disk space, and try again", err)
	}
	return nil
}

func systemPython(ctx context.Context) (string, error) {
	for _, name := range []string{"python3", "python3.14", "python3.13", "python3.12", "python3.11"} {
		if exec.CommandContext(ctx, name, "-c", "import sys; sys.exit(sys.version_info < (3, 11))").Run() == nil {
			return name, nil
		}
	}
	return "", errors.New("found no Python 3.11 or newer on PATH: install one")
}
