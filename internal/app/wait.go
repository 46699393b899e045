package app

import (
	"context"
	"errors"
	"fmt"
	"time"
)

const pollInterval = 250 * time.Millisecond

// await returns once done says so. Meanwhile it runs those of the stages that no other
// process is running, and takes one over if its process leaves.
func (a *App) await(ctx context.Context, style string, stages []string, done func(*listener) (bool, error)) (err error) {
	listener, err := a.listen(ctx, style, stages)
	if err != nil {
		return err
	}
	defer listener.close()
	crew, err := a.newCrew(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, crew.stop()) }()
	for {
		if finished, err := done(listener); finished || err != nil {
			return err
		}
		if err := errors.Join(listener.stuck(), crew.fillIn(stepsOf(stages))); err != nil {
			return err
		}
		select {
		case <-crew.ctx.Done():
			return ctx.Err()
		case <-time.After(pollInterval):
		}
	}
}

// Drain returns when none of a style's sentences is pending.
func (a *App) Drain(ctx context.Context, style string) error {
	_, err := a.TimedDrain(ctx, style)
	return err
}

// TimedDrain is Drain, and tells how long it took from the first sentence that was done, which leaves out downloads.
func (a *App) TimedDrain(ctx context.Context, style string) (time.Duration, error) {
	pending, shown, already, began := 0, -1, -1, time.Now()
	err := a.await(ctx, style, pairStages, func(l *listener) (bool, error) {
		tallies, _, err := a.State.Ledger.Tallies(ctx)
		if err != nil {
			return false, err
		}
		tally := tallies[style]
		if pending = tally.Pending; already < 0 {
			already = tally.Sentences - pending
		}
		// Drafts are answered long before they have outcomes, so that many replies count as progress.
		if err := a.State.Replies.Sync(ctx); err != nil {
			return false, err
		}
		spend, err := a.State.Replies.Spend(style)
		if done := max(tally.Sentences-pending, min(spend.Answered, tally.Sentences, a.config.CurateSize)) - already; done != shown && tally.Sentences > already {
			shown = done
			l.advance("sentences", done, tally.Sentences-already)
		}
		if shown <= 0 {
			began = time.Now()
		}
		return pending == 0, err
	})
	if err != nil && pending > 0 {
		err = StillPending(err)
	}
	return time.Since(began), err
}

// StillPending adds to an error that nothing ingested has been lost.
func StillPending(err error) error {
	return fmt.Errorf("%w\nThe ingested sentences stay pending: run the command again to go on", err)
}
