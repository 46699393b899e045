package assets

import (
	"archive/zip"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/google/renameio/v2"
)

const (
	runtimeVersion = "1.31.1"
	runtimeFolder  = "onnxruntime/" + runtimeVersion
	runtimeBytes   = 25e6 // about, of its wheel
)

// Runtime returns the path of ONNX Runtime's shared library. It is taken from Microsoft's
// Python wheel, so Python is needed to fetch it, and not to use it.
func (c Cache) Runtime(ctx context.Context) (string, error) {
	const library = "libonnxruntime"
	dir, err := c.ensure(ctx, runtimeFolder, func(dir string) error {
		c.say("Fetching ONNX Runtime %s", runtimeVersion)
		work := filepath.Join(dir, "work")
		defer func() { _ = os.RemoveAll(work) }()
		if err := newEnvironment(ctx, work); err != nil {
			return err
		}
		if err := pip(ctx, work, io.Discard, "download", "--no-deps", "--only-binary=:all:", "--dest", work, "onnxruntime=="+runtimeVersion); err != nil {
			if runtime.GOOS == "darwin" {
				return fmt.Errorf("%w. Its makers build it only for Apple's own processors, from macOS 14 on: on another Mac, install it from Homebrew or conda-forge", err)
			}
			return err
		}
		wheels, err := fs.Glob(os.DirFS(work), "*.whl")
		if err != nil || len(wheels) != 1 {
			return fmt.Errorf("pip left %d wheels, not one", len(wheels))
		}
		return extract(filepath.Join(work, wheels[0]), "onnxruntime/capi/"+library+".*", filepath.Join(dir, library))
	})
	if err != nil {
		return "", fmt.Errorf("cannot fetch ONNX Runtime: %w; or set onnx.library to the path of libonnxruntime", err)
	}
	return filepath.Join(dir, library), nil
}

func extract(archive, pattern, target string) error {
	wheel, err := zip.OpenReader(archive)
	if err != nil {
		return err
	}
	defer func() { _ = wheel.Close() }()
	names, err := fs.Glob(wheel, pattern)
	if err != nil || len(names) == 0 {
		return fmt.Errorf("%s holds no shared library", filepath.Base(archive))
	}
	data, err := fs.ReadFile(wheel, names[0])
	if err != nil {
		return err
	}
	if err := renameio.WriteFile(target, data, 0o644); err != nil {
		return err
	}
	return os.Chmod(target, 0o755)
}
