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

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"

	"github.com/idiolect/idiolect/internal/config"
	"github.com/idiolect/idiolect/internal/forget"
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

var errErasing = errors.New("an erasure is under way, or was interrupted: wait for it, or run `idiolect forget --erase` again with the same flags")

// homeLock is shared by the processes of a home, and an erasure takes it alone.
func homeLock(home string) *flock.Flock { return flock.New(filepath.Join(home, "locks", "home")) }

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

// Erase forgets and erases a style's source, or all of the style. It first finishes any erasure that was interrupted.
func Erase(ctx context.Context, home string, settings config.Config, progress io.Writer, style, source string, forgot func(forget.Outcome), erased func(forget.Report)) error {
	if err := PrepareHome(home); err != nil {
		return err
	}
	lock := homeLock(home)
	if alone, err := lock.TryLock(); !alone {
		return errors.Join(err, fmt.Errorf("erasing needs the home %s to itself: stop `idiolect up` and any other command on it, and run this one again", home))
	}
	defer func() { _ = lock.Unlock() }()
	for done := false; !done; {
		a, err := connect(ctx, home, settings, progress, false)
		if err != nil {
			return err
		}
		if a.Kafka.Rewriting() {
			var report forget.Report
			if report, err = a.Forget.Finish(ctx); err == nil && report.Style != "" {
				erased(report)
			}
			done = report.Style == style && report.Named == source
		} else if err = a.catchUp(ctx); err == nil {
			var forgotten forget.Outcome
			if forgotten, err = a.Forget.Begin(ctx, style, source); err == nil {
				forgot(forgotten)
			}
		}
		if err = errors.Join(err, a.Close()); err != nil {
			return err
		}
	}
	return nil
}

// catchUp has nothing to do on the embedded broker, whose one home does its own erasing.
func (a *App) catchUp(ctx context.Context) error {
	if !a.Settings.OnCluster() {
		return nil
	}
	return a.Forget.Caches.CatchUp(ctx, a.Kafka)
}
