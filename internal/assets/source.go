package assets

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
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
// named by its content, so that several processes and versions can share dir.
func unpack(embedded fs.FS, dir string) (string, error) {
	source, err := fs.Sub(embedded, "python")
	if err != nil {
		return "", err
	}
	sum := sha256.New()
	names, _ := fs.Glob(source, "*/*.py") // neither of these fails on embedded files
	for _, name := range names {
		data, _ := fs.ReadFile(source, name)
		_, _ = fmt.Fprintf(sum, "%s %d\n%s", name, len(data), data)
	}
	return Cache{Dir: dir}.ensure(context.Background(), fmt.Sprintf("%.6x", sum.Sum(nil)), func(folder string) error {
		return errors.Join(os.RemoveAll(folder), os.CopyFS(folder, source)) // which would not overwrite an interrupted copy
	})
}
