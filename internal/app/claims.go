package app

import (
	"context"
	"path/filepath"

	"github.com/gofrs/flock"
)

// claim marks a step as run by this process. On the embedded broker one process has each step,
// and claim returns nil if another has this one. On a cluster any number can.
func (a *App) claim(step string) (*flock.Flock, error) {
	lock := a.lockOf(step)
	if a.onCluster() {
		return lock, lock.RLock()
	}
	if locked, err := lock.TryLock(); !locked {
		return nil, err
	}
	return lock, nil
}

// runsElsewhere reports whether another process has a step: one on this home, which may not
// have joined its group yet, or one anywhere on a cluster.
func (a *App) runsElsewhere(ctx context.Context, step string) (bool, error) {
	lock := a.lockOf(step)
	if free, err := lock.TryLock(); !free {
		return true, err
	}
	if err := lock.Unlock(); err != nil || !a.onCluster() {
		return false, err
	}
	return a.Kafka.Running(ctx, step)
}

func (a *App) lockOf(step string) *flock.Flock {
	return flock.New(filepath.Join(a.home, "locks", step))
}

func (a *App) onCluster() bool { return len(a.config.KafkaBrokers) > 0 }
