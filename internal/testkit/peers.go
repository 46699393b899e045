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

// PythonWith returns an interpreter that has some packages beside those of Python's. They are installed once, in the cache.
func PythonWith(t testing.TB, packages ...string) string {
	t.Helper()
	base := Python(t)
	dir := filepath.Join(Cache(t).Dir, "python", fmt.Sprintf("tests-%.6x", sha256.Sum256(fmt.Append(nil, base, packages))))
	python, marker, lock := filepath.Join(dir, "bin", "python"), filepath.Join(dir, ".complete"), flock.New(dir+".lock")
	Check(t, lock.Lock())
	defer func() { Check(t, lock.Unlock()) }()
	if _, err := os.Stat(marker); err == nil {
		return python
	}
	run := func(program string, args ...string) string {
		out, err := exec.CommandContext(t.Context(), program, args...).CombinedOutput()
		if err != nil {
			t.Fatalf("%s %v: %v\n%s", program, args, err, out)
		}
		return strings.TrimSpace(string(out))
	}
	const site = "import sysconfig; print(sysconfig.get_path('purelib'))"
	run(base, "-m", "venv", dir)
	Check(t, os.WriteFile(filepath.Join(run(python, "-c", site), "trainer.pth"), []byte(run(base, "-c", site)), 0o600))
	run(python, append([]string{"-m", "pip", "install", "--quiet", "--no-compile"}, packages...)...)
	Check(t, os.WriteFile(marker, nil, 0o600))
	return python
}
