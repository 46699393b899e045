package app

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/idiolect/idiolect/internal/config"
	"github.com/idiolect/idiolect/internal/forget"
)

var errErasing = errors.New("an erasure is under way, or was interrupted: wait for it, or run `idiolect forget --erase` again with the same flags")

// homeLock is shared by the processes of a home, and an erasure takes it alone.
func homeLock(home string) *flock.Flock { return flock.New(filepath.Join(home, "locks", "home")) }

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
