package state

import (
	"cmp"
	"context"
	"log/slog"
	"strings"
	"sync"
	"time"

	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
)

// BudgetStage is the name under which a style's parked sentences are announced.
const BudgetStage = "budget"

const (
	// repeatAfter is how often a lasting pause, or a long training, is logged again.
	repeatAfter = time.Minute
	// recentNotices is how far back a pause is looked for. One that lasts is announced at each try.
	recentNotices = 5000
)

// Notices is how stages speak to the user. They do so through a topic, since the command
// that waits on a stage may be in another process.
type Notices struct {
	// Unheard is set in a process that no command listens to, which then logs what it publishes.
	Unheard bool

	kafka  *streams.Client
	mu     sync.Mutex
	logged map[string]time.Time
}

// Publish does not wait long, and reports no failure: a later notice makes up for a lost one.
func (n *Notices) Publish(ctx context.Context, notice schemas.Notice) {
	notice.Message = strings.ToValidUTF8(notice.Message, "?")
	if n.Unheard {
		n.Log(notice)
	}
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	_ = topics.Notices.Publish(ctx, n.kafka, notice)
}

// Board is what the recent notices come to.
type Board struct {
	Paused map[string]map[string]string // by stage and lane: the cause of a pause that has not been seen to end
	Parked map[string]string            // by style: why its sentences are parked
	Steps  map[string][]schemas.Notice  // by job: the steps so far of the checkpoint that it trained last
	Loads  map[string]schemas.Notice    // by promoted checkpoint: how the latest try to load it went
}

// InUse returns the id of the checkpoint that answers in a promoted one's place: itself, unless an earlier one stands in.
func (b Board) InUse(promoted schemas.Checkpoint) string {
	return cmp.Or(b.Loads[promoted.ID].InUse, promoted.ID)
}

// Board reads the recent notices.
func (n *Notices) Board(ctx context.Context) (Board, error) {
	b := Board{map[string]map[string]string{}, map[string]string{}, map[string][]schemas.Notice{}, map[string]schemas.Notice{}}
	view, err := topics.Notices.FollowRecent(ctx, n.kafka, recentNotices, func(notice schemas.Notice, _ streams.Record) { b.add(notice) })
	if err != nil {
		return b, err
	}
	defer view.Close()
	return b, view.Sync(ctx)
}

func (b Board) add(notice schemas.Notice) {
	switch steps := b.Steps[notice.Job]; {
	case notice.Checkpoint != "":
		b.Loads[notice.Checkpoint] = notice
	case notice.Stage == BudgetStage && notice.Paused:
		b.Parked[notice.Model] = notice.Message
	case notice.Stage == BudgetStage:
		delete(b.Parked, notice.Model)
	case notice.Paused:
		if b.Paused[notice.Stage] == nil {
			b.Paused[notice.Stage] = map[string]string{}
		}
		b.Paused[notice.Stage][notice.Model] = notice.Message
	default: // the stage is at work
		delete(b.Paused, notice.Stage)
		if before := last(steps); notice.Step <= before.Step || notice.Steps != before.Steps {
			steps = nil
		}
		if notice.Steps > 0 {
			b.Steps[notice.Job] = append(steps, notice)
		}
	}
}

// Log says a notice, unless it has just done so.
func (n *Notices) Log(notice schemas.Notice) {
	n.mu.Lock()
	defer n.mu.Unlock()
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
	case notice.Stage == BudgetStage || notice.Checkpoint != "":
		slog.Warn(notice.Message)
	case notice.Paused && notice.Model != "":
		slog.Warn(notice.Stage + " is paused for " + notice.Model + ", whose work stays pending: " + notice.Message)
	case notice.Paused:
		slog.Warn(notice.Stage + " is paused, and its work stays pending: " + notice.Message)
	case notice.Steps > 0:
		slog.Info(notice.Message, "step", notice.Step, "of", notice.Steps)
	default:
		slog.Info(notice.Message)
	}
}
