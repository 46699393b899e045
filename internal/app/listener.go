package app

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/internal/telemetry/progress"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
)

// patience is how long a command waits through an outage with no progress at all.
const patience = 2 * time.Minute

// listener shows a waiting command what its stages say.
type listener struct {
	app    *App
	style  string
	stages []string
	view   *streams.View

	mu       sync.Mutex
	bar      *progress.Bar
	barLabel string
	pause    schemas.Notice // the latest since there was progress
	pausedAt time.Time      // when the first of those came
}

func (a *App) listen(ctx context.Context, style string, stages []string) (l *listener, err error) {
	l = &listener{app: a, style: style, stages: stages}
	l.view, err = topics.Notices.FollowRecent(ctx, a.Kafka, 0, func(notice schemas.Notice, _ streams.Record) { l.hear(notice) })
	return l, err
}

func (l *listener) hear(notice schemas.Notice) {
	ownBudget := notice.Stage == budgetStage && notice.Model == l.style && slices.Contains(l.stages, "invert")
	if notice.Message == "" || !ownBudget && !slices.Contains(l.stages, stageOf(notice.Stage)) {
		return
	}
	if notice.Steps > 0 {
		l.advance(notice.Message, notice.Step, notice.Steps)
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if notice.Paused {
		if !l.pause.Paused {
			l.pausedAt = time.Now()
		}
		if l.pause = notice; notice.NeedsUser {
			return // it becomes the command's error
		}
	} else {
		l.closeBar()
	}
	l.app.log(notice)
}

// advance shows progress, which also shows that an earlier pause is over.
func (l *listener) advance(label string, done, total int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.bar == nil || label != l.barLabel {
		l.closeBar()
		l.bar, l.barLabel = progress.Count(l.app.progress, label, int64(total)), label
	}
	l.bar.Set(int64(done), int64(total))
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
	l.closeBar()
}

func (l *listener) closeBar() {
	if l.bar != nil {
		l.bar.Close()
		l.bar = nil
	}
}
