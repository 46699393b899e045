package assets

import (
	"archive/zip"
	"context"
	"crypto/sha256"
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

// RuntimeFile is the name of ONNX Runtime's library.
const RuntimeFile = "libonnxruntime"

// runtimeSums are the SHA-256 sums of that version as its makers publish it. On macOS it differs with the version of Python.
var runtimeSums = map[string]string{
	"linux/amd64": "fc44112fbe06d7d689c57e11d3862031f64711007e4ee020f8eed5185fd2c1d3",
	"linux/arm64": "8aa3b76b28c778a2b1dd660d34161adb1d508c9ccd04ff9dc80e26eca5df8467",
}

// PublishedRuntime returns a file's content if it is the very library that Runtime fetches on this platform, and else nothing.
func PublishedRuntime(path string) []byte {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > 2*runtimeBytes {
		return nil
	}
	library, _ := os.ReadFile(path)
	if fmt.Sprintf("%x", sha256.Sum256(library)) != runtimeSums[runtime.GOOS+"/"+runtime.GOARCH] {
		return nil
	}
	return library
}

// ImportRuntime spares Runtime its fetch, and so Python, if a file is that library. Any other file is passed over, since it would be run.
func (c Cache) ImportRuntime(ctx context.Context, path string) (err error) {
	if c.has(runtimeFolder) {
		return nil
	} else if library := PublishedRuntime(path); library != nil {
		_, err = c.ensure(ctx, runtimeFolder, func(dir string) error { return os.WriteFile(filepath.Join(dir, RuntimeFile), library, 0o644) })
	}
	return err
}

// Runtime returns the path of ONNX Runtime's shared library. It is taken from Microsoft's
// Python wheel, so Python is needed to fetch it, and not to use it.
func (c Cache) Runtime(ctx context.Context) (string, error) {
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
		return extract(filepath.Join(work, wheels[0]), "onnxruntime/capi/"+RuntimeFile+".*", filepath.Join(dir, RuntimeFile))
	})
	if err != nil {
		return "", fmt.Errorf("cannot fetch ONNX Runtime: %w; or set onnx.library to the path of libonnxruntime", err)
	}
	return filepath.Join(dir, RuntimeFile), nil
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
	return renameio.WriteFile(target, data, 0o755, renameio.IgnoreUmask())
}
