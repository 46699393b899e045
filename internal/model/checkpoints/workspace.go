package checkpoints

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/idiolect/idiolect/schemas"
)

const (
	workFolder = ".work"
	// ResumeFile is where in a workspace the trainer keeps its state.
	ResumeFile = "state/resume/state.safetensors"

	mirrorInterval = 5 * time.Second
	partingTimeout = time.Minute
)

// Workspace locks the folder in which a planned checkpoint is trained. Its resume state outlives
// a process that is killed, so any other can go on. Release takes whether to keep it.
func (s Store) Workspace(ctx context.Context, planned schemas.Checkpoint) (dir string, release func(keep bool), err error) {
	name := planned.Job + "-" + planned.Kind + "-" + planned.Digest
	if !safeName.MatchString(name) {
		return "", nil, fmt.Errorf("%q cannot name a folder", name)
	}
	dir = filepath.Join(s.dir, workFolder, name)
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return "", nil, s.unusable(err)
	}
	lock := flock.New(dir + ".lock")
	if _, err := lock.TryLockContext(ctx, 200*time.Millisecond); err != nil {
		return "", nil, s.unusable(err)
	}
	stopMirror := func(bool) {}
	if s.bucket != nil {
		if stopMirror, err = s.mirror(ctx, workFolder+"/"+name, filepath.Join(dir, ResumeFile)); err != nil {
			return "", nil, s.unusable(errors.Join(err, lock.Unlock()))
		}
	}
	return dir, func(keep bool) {
		if stopMirror(keep); !keep {
			_ = os.RemoveAll(dir)
		}
		_ = lock.Unlock()
	}, nil
}

// mirror fetches a resume state that is not here, and uploads each new one until it is stopped.
func (s Store) mirror(ctx context.Context, key, path string) (stop func(keep bool), err error) {
	if _, err := os.Stat(path); err != nil {
		if err := s.bucket.get(ctx, key, path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	var uploaded time.Time
	if info, err := os.Stat(path); err == nil {
		uploaded = info.ModTime()
	}
	upload := func(ctx context.Context) {
		info, err := os.Stat(path)
		if err != nil || info.ModTime().Equal(uploaded) {
			return
		}
		if err := s.bucket.put(ctx, key, path); err == nil {
			uploaded = info.ModTime()
		} else if ctx.Err() == nil {
			slog.Warn("cannot copy the training state to the checkpoint store; training goes on", "cause", err)
		}
	}
	mirroring, cancel := context.WithCancel(ctx)
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		for {
			select {
			case <-time.After(mirrorInterval):
				upload(mirroring)
			case <-mirroring.Done():
				return
			}
		}
	}()
	return func(keep bool) {
		cancel()
		<-ended
		parting, cancel := context.WithTimeout(context.WithoutCancel(ctx), partingTimeout)
		defer cancel()
		if keep {
			upload(parting)
		} else {
			_ = s.bucket.remove(parting, key) // at worst it takes room
		}
	}, nil
}
