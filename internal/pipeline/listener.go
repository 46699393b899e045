package pipeline

import (
	"context"
	"errors"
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
