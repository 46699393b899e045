package app

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/idiolect/idiolect/internal/durable"
)

// homeFormat is the version of a home's layout, the embedded broker's files included.
const homeFormat = "1"

func prepareHome(home string) error {
	if err := os.MkdirAll(filepath.Join(home, "locks"), 0o700); err != nil {
		return fmt.Errorf("cannot create the home (%w): choose another with --home", err)
	}
	path := filepath.Join(home, "format")
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return durable.WriteFile(path, []byte(homeFormat+"\n"))
	}
	if format := strings.TrimSpace(string(data)); err == nil && format != homeFormat {
		return fmt.Errorf("the home %s has format %.20q and this release reads format %s: upgrade idiolect", home, format, homeFormat)
	}
	return err
}
