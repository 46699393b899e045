package app

import (
	"context"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"
)

// crew is the steps that this process runs for one command.
type crew struct {
	app     *App
	ctx     context.Context // ends when the command does, or a step fails
	cancel  context.CancelFunc
	group   *errgroup.Group
	started map[string]bool
}

// newCrew first reads the broadcast topics in full, so that no stage acts on half of them.
func (a *App) newCrew(ctx context.Context) (*crew, error) {
	if err := errors.Join(a.State.Styles.Sync(ctx), a.State.Pools.Sync(ctx), a.State.Jobs.Sync(ctx)); err != nil {
		return nil, err
	}
	c := &crew{app: a, started: map[string]bool{}}
	ctx, c.cancel = context.WithCancel(ctx)
	c.group, c.ctx = errgroup.WithContext(ctx)
	return c, nil
}

// startAll starts every step. On a cluster they share the work with other processes.
func (c *crew) startAll(steps []step) error {
	for _, s := range steps {
		if err := c.start(s); err != nil {
			return err
		}
		if !c.started[s.name] {
			return fmt.Errorf("another process is already running stage %s on the home %s: stop it, or use another --home", stageOf(s.name), c.app.home)
		}
	}
	return nil
}

// fillIn starts the steps that no process is running.
func (c *crew) fillIn(steps []step) error {
	for _, s := range steps {
		if c.started[s.name] {
			continue
		}
		taken, err := c.app.runsElsewhere(c.ctx, s.name)
		if !taken && err == nil {
			err = c.start(s)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// start does nothing if another process on the embedded broker has the step.
func (c *crew) start(s step) error {
	lock, err := c.app.claim(s.name)
	if lock == nil || err != nil {
		return err
	}
	run, err := s.prepare(c.ctx, c.app)
	if err != nil {
		return errors.Join(err, lock.Unlock())
	}
	c.started[s.name] = true
	c.group.Go(func() error { return errors.Join(run(c.ctx, c.app.Kafka), lock.Unlock()) })
	return nil
}

// stop drains the steps.
func (c *crew) stop() error {
	c.cancel()
	err := c.group.Wait()
	c.app.restTeacher()
	return err
}
