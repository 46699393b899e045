package assets

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// PythonArguments unpacks the package in an embedded folder named python, and returns the arguments with which an interpreter runs it.
func PythonArguments(embedded fs.FS, name, dir string) ([]string, error) {
	source, err := unpack(embedded, dir)
	if err != nil {
		return nil, fmt.Errorf("cannot unpack %s: %w", name, err)
	}
	// Unlike -m, this keeps the working directory off the import path, where a user's file could
	// shadow a library. The libraries are installed without bytecode, and many container images
	// forbid writing it, so that every start would compile PyTorch again.
	const start = "import runpy, sys; sys.path[0] = sys.argv.pop(1); sys.dont_write_bytecode = False; runpy.run_module('%s', run_name='__main__')"
	return []string{"-c", fmt.Sprintf(start, name), source}, nil
}

// unpack writes the package under dir and returns the folder to import it from. That folder is
// named by its content and appears whole, so that several processes and versions can share dir.
func unpack(embedded fs.FS, dir string) (string, error) {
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
