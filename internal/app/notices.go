package app

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"time"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
)

const (
	// repeatAfter is how often a lasting pause, or a long training, is logged again.
	repeatAfter = time.Minute
	// recentNotices is how far back a pause is looked for. One that lasts is announced at each try.
	recentNotices = 5000
)

// notices is how stages speak to the user. They do so through a topic, since the command
// that waits on a stage may be in another process.
type notices struct {
	loggedMu sync.Mutex
	logged   map[string]time.Time
}

// notifyPause takes nil for a stage that is at work.
func (a *App) notifyPause(ctx context.Context, stage string, cause error) {
	if cause == nil {
		a.notify(ctx, schemas.Notice{Stage: stage})
		return
	}
	a.notify(ctx, schemas.Notice{Stage: stage, Message: cause.Error(), Paused: true, NeedsUser: fault.NeedsUser(cause)})
}

// notifyEndings tells how a job's models came out. A waiting command reports the generator itself.
func (a *App) notifyEndings(ctx context.Context, events []schemas.Event) {
	for _, event := range events {
		if c, ok := event.(schemas.Checkpoint); ok && (a.service || c.Kind != schemas.KindGenerator) {
			message := fmt.Sprintf("%s %s %s: %s", c.Job, c.Kind, c.Status, cmp.Or(c.Reason, c.ID))
			a.notify(ctx, schemas.Notice{Stage: "finetune", Model: c.Model, Message: message})
		}
	}
}

func (a *App) notify(ctx context.Context, notice schemas.Notice) {
	notice.Message = strings.ToValidUTF8(notice.Message, "?")
	if a.service { // it has no command listening
		a.log(notice)
	}
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	_ = topics.Notices.Publish(ctx, a.Kafka, notice) // a later notice makes up for a lost one
}

// pauses returns the pauses that have not been seen to end, by stage, and for budgets by stage and style.
func (a *App) pauses(ctx context.Context) (map[[2]string]string, error) {
	pauses := map[[2]string]string{}
	view, err := topics.Notices.FollowRecent(ctx, a.Kafka, recentNotices, func(notice schemas.Notice, _ streams.Record) {
		key := [2]string{notice.Stage}
		if notice.Stage == budgetStage {
			key[1] = notice.Model
		}
		if delete(pauses, key); notice.Paused {
			pauses[key] = notice.Message
		}
	})
	if err != nil {
		return nil, err
	}
	defer view.Close()
	return pauses, view.Sync(ctx)
}

func (n *notices) log(notice schemas.Notice) {
	n.loggedMu.Lock()
	defer n.loggedMu.Unlock()
	topic := notice.Stage + notice.Message
	if notice.Paused {
		topic = notice.Stage + notice.Model // the details of one outage vary
	}
	if notice.Message == "" || time.Since(n.logged[topic]) < repeatAfter {
		return
	}
	if n.logged == nil || len(n.logged) > 1000 {
		n.logged = map[string]time.Time{}
	}
	n.logged[topic] = time.Now()
	switch {
	case notice.Stage == budgetStage:
		slog.Warn(notice.Message)
	case notice.Paused:
		slog.Warn(notice.Stage + " is paused, and its work stays pending: " + notice.Message)
	case notice.Steps > 0:
		slog.Info(notice.Message, "step", notice.Step, "of", notice.Steps)
	default:
		slog.Info(notice.Message)
	}
}
