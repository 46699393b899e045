package app

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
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

// Open connects to Kafka for a command that ends. Progress receives progress bars.
func Open(ctx context.Context, home string, settings config.Config, progress io.Writer) (*App, error) {
	return open(ctx, home, settings, progress, false)
}

// OpenService is Open for a process that stays up: it waits for servers that are not there yet, and logs what its stages say.
func OpenService(ctx context.Context, home string, settings config.Config, progress io.Writer) (*App, error) {
	return open(ctx, home, settings, progress, true)
}

func open(ctx context.Context, home string, settings config.Config, progress io.Writer, service bool) (*App, error) {
	if err := PrepareHome(home); err != nil {
		return nil, err
	}
	lock := homeLock(home)
	if shared, err := lock.TryRLock(); !shared {
		return nil, cmp.Or(err, errErasing)
	}
	a, err := connect(ctx, home, settings, progress, service)
	if err != nil {
		return nil, errors.Join(err, lock.Unlock())
	}
	if a.unlock, err = lock.Unlock, errErasing; !a.Kafka.Rewriting() {
		if err = a.catchUp(ctx); err == nil {
			err = a.Forget.Mend(ctx)
		}
	}
	if err != nil {
		return nil, errors.Join(err, a.Close())
	}
	return a, nil
}
