package pipeline

import (
	"context"
	"errors"
	"fmt"
	"time"
)

const pollInterval = 250 * time.Millisecond

// Show shows a waiting command's own progress.
type Show = func(label string, done, total int)

// Await returns once done says so. Meanwhile it runs those of the steps that no other
// process is running, and takes one over if its process leaves.
func (p *Pipeline) Await(ctx context.Context, style string, steps []Step, done func(Show) (bool, error)) (err error) {
	listener, err := p.listen(ctx, style, steps)
	if err != nil {
		return err
	}
	defer listener.close()
	running, err := p.begin(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, running.stop()) }()
	for {
		if finished, err := done(listener.advance); finished || err != nil {
			return err
		}
		_, err := running.startFree(steps)
		if err = errors.Join(listener.stuck(), err); err != nil {
			return err
		}
		select {
		case <-running.ctx.Done():
			return ctx.Err()
		case <-time.After(pollInterval):
		}
	}
}

// Drain returns when none of a style's sentences is pending. It tells how long that took from the first one that was done,
// which leaves out downloads.
func (p *Pipeline) Drain(ctx context.Context, style string) (time.Duration, error) {
	var pending, filteredBefore, shown, shownTotal int
	already, began := -1, time.Now()
	err := p.Await(ctx, style, p.Pairing, func(show Show) (bool, error) {
		tally, filtered, err := p.Ledger.Filtered(ctx, style)
		if err != nil {
			return false, err
		}
		if pending = tally.Pending; already < 0 {
			already, filteredBefore = tally.Sentences-pending, filtered
		}
		sentences := tally.Sentences - (filtered - filteredBefore) // the filter's rejections take no time, and would spoil the pace
		// Drafts are answered long before they have outcomes, so that many replies count as progress.
		if err := p.Replies.Sync(ctx); err != nil {
			return false, err
		}
		spend, err := p.Replies.Spend(style)
		done, total := max(sentences-pending, min(spend.Answered, sentences, p.MostDrafts))-already, sentences-already
		if (done != shown || total != shownTotal) && total > 0 {
			shown, shownTotal = done, total
			show("sentences", done, total)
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
