package testkit

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gofrs/flock"
)

// Program returns the path of a program from one of conda-forge's packages, which is installed once, in the cache. It needs micromamba.
func Program(t testing.TB, name, spec string) string {
	t.Helper()
	dir := filepath.Join(Cache(t).Dir, fmt.Sprintf("tests-%.6x", sha256.Sum256([]byte(spec))))
	once(t, dir, func() {
		run(t, "micromamba", "create", "--yes", "--quiet", "--prefix", dir, "--channel", "conda-forge", spec)
	})
	return filepath.Join(dir, "bin", name)
}

// once fills a folder, unless any process has.
func once(t testing.TB, dir string, fill func()) {
	marker, lock := filepath.Join(dir, ".complete"), flock.New(dir+".lock")
	Check(t, os.MkdirAll(filepath.Dir(dir), 0o750))
	Check(t, lock.Lock())
	defer func() { Check(t, lock.Unlock()) }()
	if _, err := os.Stat(marker); err != nil {
		fill()
		Check(t, os.WriteFile(marker, nil, 0o600))
	}
}

func run(t testing.TB, program string, args ...string) string {
	out, err := exec.CommandContext(t.Context(), program, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s %v: %v\n%s", program, args, err, out)
	}
	return strings.TrimSpace(string(out))
}

// PythonWith returns an interpreter that has some packages beside those of Python's. They are installed once, in the cache.
func PythonWith(t testing.TB, packages ...string) string {
	t.Helper()
	base := Python(t)
	dir := filepath.Join(Cache(t).Dir, "python", fmt.Sprintf("tests-%.6x", sha256.Sum256(fmt.Append(nil, base, packages))))
	python := filepath.Join(dir, "bin", "python")
	once(t, dir, func() {
		const site = "import sysconfig; print(sysconfig.get_path('purelib'))"
		run(t, base, "-m", "venv", dir)
		Check(t, os.WriteFile(filepath.Join(run(t, python, "-c", site), "trainer.pth"), []byte(run(t, base, "-c", site)), 0o600))
		run(t, python, append([]string{"-m", "pip", "install", "--quiet", "--no-compile"}, packages...)...)
	})
	return python
}
