package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/idiolect/idiolect/internal/state"
	"github.com/idiolect/idiolect/internal/state/groups"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/internal/telemetry/progress"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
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

// patience is how long a command waits through an outage with no progress at all.
const patience = 2 * time.Minute

// listener shows a waiting command what its stages say.
type listener struct {
	notices *state.Notices
	lanes   []string // the style's, its model's, and none
	steps   []Step
	view    *streams.View

	mu       sync.Mutex
	bars     progress.Series
	pause    schemas.Notice // the latest since there was progress
	pausedAt time.Time      // when the first of those came
}

func (p *Pipeline) listen(ctx context.Context, style string, steps []Step) (l *listener, err error) {
	settings, err := p.Styles.Style(ctx, style)
	if err != nil {
		return nil, err
	}
	l = &listener{notices: p.Notices, lanes: []string{style, groups.ModelOf(settings), ""}, steps: steps, bars: progress.Series{Out: p.Progress}}
	l.view, err = topics.Notices.FollowRecent(ctx, p.Kafka, 0, func(notice schemas.Notice, _ streams.Record) { l.hear(notice) })
	return l, err
}

func (l *listener) hear(notice schemas.Notice) {
	step := notice.Stage
	if step == state.BudgetStage {
		step = "invert"
	}
	othersFault := (notice.Paused || notice.NeedsUser) && !slices.Contains(l.lanes, notice.Model)
	if notice.Message == "" || othersFault || !slices.ContainsFunc(l.steps, func(s Step) bool { return s.name == step }) {
		return
	}
	if notice.Steps > 0 {
		l.advance(notice.Message, notice.Step, notice.Steps)
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if notice.Paused || notice.NeedsUser {
		if !l.pause.Paused {
			l.pausedAt = time.Now()
		}
		if l.pause = notice; notice.NeedsUser {
			return // it becomes the command's error
		}
	} else {
		l.bars.Close()
	}
	l.notices.Log(notice)
}

// advance shows progress, which also shows that an earlier pause is over.
func (l *listener) advance(label string, done, total int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.bars.Set(label, done, total)
	if !l.pause.NeedsUser {
		l.pause = schemas.Notice{}
	}
}

// stuck returns the reason why waiting any longer is useless, if there is one.
func (l *listener) stuck() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.pause.NeedsUser || l.pause.Paused && time.Since(l.pausedAt) > patience {
		return errors.New(l.pause.Message)
	}
	return nil
}

func (l *listener) close() {
	l.view.Close()
	l.bars.Close()
}
