package app

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/progress"
	"github.com/idiolect/idiolect/internal/topics"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
)

const (
	// repeatAfter is how often a lasting pause, or a long training, is logged again.
	repeatAfter = time.Minute
	// patience is how long a command waits through an outage with no progress at all.
	patience = 2 * time.Minute
)

// notices is how stages speak to the user. They do so through a topic, since the command
// that waits on a stage may be in another process.
type notices struct {
	logNotices bool // up has no command listening, so it logs them too

	loggedMu sync.Mutex
	logged   map[string]time.Time
}

func (a *App) notifyPause(ctx context.Context, stage string, cause error) {
	a.notify(ctx, schemas.Notice{Stage: stage, Message: cause.Error(), Paused: true, NeedsUser: fault.NeedsUser(cause)})
}

func (a *App) notify(ctx context.Context, notice schemas.Notice) {
	notice.Message = strings.ToValidUTF8(notice.Message, "?")
	if a.logNotices {
		a.log(notice)
	}
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	_ = topics.Notices.Publish(ctx, a.Kafka, notice) // a later notice makes up for a lost one
}

func (n *notices) log(notice schemas.Notice) {
	n.loggedMu.Lock()
	defer n.loggedMu.Unlock()
	topic := notice.Stage + notice.Message
	if notice.Paused {
		topic = notice.Stage // the details of one outage vary
	}
	if time.Since(n.logged[topic]) < repeatAfter {
		return
	}
	if n.logged == nil || len(n.logged) > 1000 {
		n.logged = map[string]time.Time{}
	}
	n.logged[topic] = time.Now()
	switch {
	case notice.Paused:
		slog.Warn(notice.Stage + " is paused, and its work stays pending: " + notice.Message)
	case notice.Steps > 0:
		slog.Info(notice.Message, "step", notice.Step, "of", notice.Steps)
	default:
		slog.Info(notice.Message)
	}
}

// listener shows a waiting command what its stages say.
type listener struct {
	app    *App
	stages []string
	view   *streams.View

	mu       sync.Mutex
	bar      *progress.Bar
	barLabel string
	pause    schemas.Notice // the latest since there was progress
	pausedAt time.Time      // when the first of those came
}

func (a *App) listen(ctx context.Context, stages []string) (l *listener, err error) {
	l = &listener{app: a, stages: stages}
	l.view, err = topics.Notices.FollowNew(ctx, a.Kafka, func(notice schemas.Notice, _ streams.Record) { l.hear(notice) })
	return l, err
}

func (l *listener) hear(notice schemas.Notice) {
	if !slices.Contains(l.stages, stageOf(notice.Stage)) {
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
