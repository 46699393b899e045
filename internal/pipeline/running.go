package pipeline

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"

	"github.com/idiolect/idiolect/internal/fault"
)

// running is the steps that this process runs for one command.
type running struct {
	pipeline *Pipeline
	ctx      context.Context // ends when the command does, or a step fails
	cancel   context.CancelFunc
	group    *errgroup.Group
	worker   bool
	started  map[string]bool
	locks    []*flock.Flock // of the steps that it has reserved or claimed

	turn       *flock.Flock // to start the steps that share the home's vectors
	hasVectors bool         // whether it has claimed one of those
}

// begin first reads the broadcast topics in full, so that no stage acts on half of them.
func (p *Pipeline) begin(ctx context.Context) (*running, error) {
	if err := errors.Join(p.Styles.Sync(ctx), p.Pools.Sync(ctx), p.Jobs.Sync(ctx)); err != nil {
		return nil, err
	}
	r := &running{pipeline: p, started: map[string]bool{}, turn: p.lockOf("vectors")}
	ctx, r.cancel = context.WithCancel(ctx)
	r.group, r.ctx = errgroup.WithContext(ctx)
	return r, nil
}

// startAll starts a worker's steps. On a cluster they share the work with other processes. On the embedded broker, a step
// that a command is filling in for starts when that command lets it go. So do all that share the home's vectors with such a step.
func (r *running) startAll(steps []Step) error {
	r.worker = true
	if err := r.reserve(steps); err != nil {
		return err
	}
	lent, err := r.startFree(steps)
	if len(lent) == 0 || err != nil {
		return err
	}
	slog.Info("a command is running some stages, which are taken over when it ends", "stages", strings.Join(stagesOf(lent), ","))
	r.group.Go(func() (err error) {
		for len(lent) > 0 && err == nil && r.ctx.Err() == nil {
			fault.Sleep(r.ctx, pollInterval)
			lent, err = r.startFree(lent)
		}
		if r.ctx.Err() != nil {
			return nil
		}
		return err
	})
	return nil
}

// reserve keeps a second worker on the embedded broker from waiting for ever for this one's steps.
func (r *running) reserve(steps []Step) error {
	if r.pipeline.OnCluster {
		return nil
	}
	for _, s := range steps {
		lock := r.pipeline.lockOf("worker." + s.name)
		if locked, err := lock.TryLock(); err != nil {
			return err
		} else if !locked {
			return fmt.Errorf("another worker is already running stage %s on the home %s: stop it, or use another --home", stageOf(s.name), r.pipeline.Home)
		}
		r.locks = append(r.locks, lock)
	}
	return nil
}

// startFree starts the steps that it can, and returns those that another process has.
//
// The steps that share the home's vectors are started in turns. A worker ends its turn once it has all of its own.
// A command that has got any keeps the turn until it stops, so that it can go on to any other that it needs.
func (r *running) startFree(steps []Step) (taken []Step, err error) {
	steps = slices.DeleteFunc(slices.Clone(steps), func(s Step) bool { return r.started[s.name] })
	if slices.ContainsFunc(steps, r.pipeline.sharesVectors) {
		if _, err := r.turn.TryLock(); err != nil {
			return nil, err
		}
	}
	for _, s := range steps {
		if r.turn.Locked() || !r.pipeline.sharesVectors(s) {
			if err := r.start(s); err != nil {
				return nil, err
			}
		}
		if !r.started[s.name] {
			taken = append(taken, s)
		}
	}
	if r.worker && slices.ContainsFunc(taken, r.pipeline.sharesVectors) || !r.worker && r.hasVectors {
		return taken, nil
	}
	return taken, r.turn.Unlock()
}

// sharesVectors reports whether a step is among those that may open the home's own vector store, which has one process at a time.
func (p *Pipeline) sharesVectors(step Step) bool {
	return p.OwnVectors && slices.ContainsFunc(slices.Concat(p.Pairing, p.Synthesis), func(s Step) bool { return s.name == step.name })
}

// start does nothing if another process on the embedded broker has the step. A command also leaves it to any on a cluster.
func (r *running) start(s Step) error {
	if !r.worker {
		if taken, err := r.pipeline.RunsElsewhere(r.ctx, s.name); taken || err != nil {
			return err
		}
	}
	lock, err := r.pipeline.claim(s.name)
	if lock == nil || err != nil {
		return err
	}
	r.locks, r.hasVectors = append(r.locks, lock), r.hasVectors || r.pipeline.sharesVectors(s)
	step, err := s.prepare(r.ctx, r.pipeline)
	if err != nil {
		return err
	}
	r.started[s.name] = true
	r.group.Go(func() error { return step.run(r.ctx) })
	return nil
}

// stop drains the steps. It lets them go only after the vectors, which the process that takes them over will open.
func (r *running) stop() error {
	r.cancel()
	err := r.group.Wait()
	if r.hasVectors {
		err = errors.Join(err, r.pipeline.ReleaseVectors())
	}
	for _, lock := range append(r.locks, r.turn) {
		err = errors.Join(err, lock.Unlock())
	}
	return err
}

// claim marks a step as run by this process. On the embedded broker one process has each step,
// and claim returns nil if another has this one. On a cluster any number can.
func (p *Pipeline) claim(step string) (*flock.Flock, error) {
	lock := p.lockOf(step)
	if p.OnCluster {
		return lock, lock.RLock()
	}
	if locked, err := lock.TryLock(); !locked {
		return nil, err
	}
	return lock, nil
}

// RunsElsewhere reports whether another process has a step: one on this home, which may not
// have joined its group yet, or one anywhere on a cluster.
func (p *Pipeline) RunsElsewhere(ctx context.Context, step string) (bool, error) {
	lock := p.lockOf(step)
	if free, err := lock.TryLock(); !free {
		return true, err
	}
	if err := lock.Unlock(); err != nil || !p.OnCluster {
		return false, err
	}
	return p.Kafka.Running(ctx, step)
}

func (p *Pipeline) lockOf(step string) *flock.Flock {
	return flock.New(filepath.Join(p.Home, "locks", step))
}

// lingering is a little longer than a killed worker stays in its groups.
const lingering = 25 * time.Second

// AwaitStopped fails unless no other process runs any stage.
func (p *Pipeline) AwaitStopped(ctx context.Context) error {
	for steps, began := p.steps(), time.Now(); len(steps) > 0; {
		switch running, err := p.RunsElsewhere(ctx, steps[0].name); {
		case err != nil:
			return err
		case !running:
			steps = steps[1:]
		case time.Since(began) > lingering:
			return fmt.Errorf("a worker is running stage %s: stop all the workers, and run the command again", stageOf(steps[0].name))
		default:
			fault.Sleep(ctx, pollInterval)
		}
	}
	return nil
}
