package trainer

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

//go:embed python/idiolect_trainer/*.py
var embedded embed.FS

// unpack writes the Python package under dir and returns the folder to import it from. That folder is
// named by its content and appears whole, so that several processes and versions can share dir.
func unpack(dir string) (string, error) {
	source, err := fs.Sub(embedded, "python")
	if err != nil {
		return "", err
	}
	sum, err := contentHash(source)
	if err != nil {
		return "", err
	}
	target, err := filepath.Abs(filepath.Join(dir, sum))
	if err != nil {
		return "", err
	}
	if exists(target) {
		return target, nil
	}
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return "", err
	}
	partial, err := os.MkdirTemp(dir, ".unpack-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(partial) }()
	if err := os.CopyFS(partial, source); err != nil {
		return "", err
	}
	if err := os.Rename(partial, target); err != nil && !exists(target) {
		return "", err
	}
	return target, nil
}

func contentHash(source fs.FS) (string, error) {
	names, err := fs.Glob(source, "*/*.py")
	if err != nil {
		return "", err
	}
	var all []byte
	for _, name := range names {
		data, err := fs.ReadFile(source, name)
		if err != nil {
			return "", err
		}
		all = fmt.Appendf(all, "%s %d\n%s", name, len(data), data)
	}
	sum := sha256.Sum256(all)
	return fmt.Sprintf("%x", sum[:8]), nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
