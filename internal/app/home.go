package app

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"github.com/idiolect/idiolect/internal/config"
	"github.com/idiolect/idiolect/internal/state"
)

// homeFormat is the version of a home's layout, the embedded broker's files included.
const homeFormat = "1"

// PrepareHome creates a home, or checks that this release can read it.
func PrepareHome(home string) error {
	if err := os.MkdirAll(filepath.Join(home, "locks"), 0o700); err != nil {
		return fmt.Errorf("cannot create the home (%w): choose another with --home", err)
	}
	path := filepath.Join(home, "format")
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return renameio.WriteFile(path, []byte(homeFormat+"\n"), 0o600)
	}
	if format := strings.TrimSpace(string(data)); err == nil && format != homeFormat {
		return fmt.Errorf("the home %s has format %.20q and this release reads format %s: upgrade idiolect", home, format, homeFormat)
	}
	return err
}

// indexPath names an index for each stream that a home is used with. Without a registry some records cannot be read, so that counts too.
func indexPath(home string, c config.Config) string {
	sum := sha256.Sum256(fmt.Append(nil, slices.Sorted(slices.Values(c.KafkaBrokers)), c.KafkaPrefix, c.RegistryURL != ""))
	return filepath.Join(home, "index", fmt.Sprintf("v%s-%x.sqlite", state.IndexVersion, sum[:6]))
}
