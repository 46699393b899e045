// Package fault makes the errors by which a stage tells the runner what to do next.
// Any other error is retried a few times and then dead-lettered.
package fault

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"time"
)

// Permanent marks a fault of the record itself: it is dead-lettered at once.
func Permanent(cause error) error { return permanent{cause} }

// Wait hands the records back for later, without using up an attempt. Other records go on.
func Wait(delay time.Duration, what string) error {
	return delayed{error: errors.New("waiting for " + what), delay: delay}
}

// Outage pauses the whole stage for something that may come back by itself. No attempt is used up.
func Outage(delay time.Duration, cause error) error {
	return delayed{error: cause, delay: delay, paused: true}
}

// Lacking is Outage for something that only one style may need, such as a model. The other styles go on.
func Lacking(delay time.Duration, cause error) error {
	return delayed{error: cause, delay: delay, paused: true, ownLane: true}
}

// Setup pauses a style's work for something that a person must mend. The cause says how. Where it concerns all styles, each meets it by itself.
func Setup(cause error) error {
	return delayed{error: cause, delay: 10 * time.Second, paused: true, ownLane: true, needsUser: true}
}

// NeedsUser reports whether err came from Setup.
func NeedsUser(err error) bool {
	d, ok := errors.AsType[delayed](err)
	return ok && d.needsUser
}

// Pauses reports whether err came from Outage, Lacking or Setup.
func Pauses(err error) bool {
	d, ok := errors.AsType[delayed](err)
	return ok && d.paused
}

// ErrBudget is a teacher's answer once a style's budget is spent. Its sentences are parked.
var ErrBudget = errors.New("the style's budget is spent")

// Passes reports whether err came from Wait or pauses, so that the work should be tried again.
func Passes(err error) bool {
	_, ok := errors.AsType[delayed](err)
	return ok
}

// Delay is how long an error that passes asks its caller to wait.
func Delay(err error) time.Duration {
	d, _ := errors.AsType[delayed](err)
	return d.delay
}

// Sleep waits out a delay, unless ctx ends first.
func Sleep(ctx context.Context, delay time.Duration) {
	select {
	case <-time.After(delay):
	case <-ctx.Done():
	}
}

// Recover makes an error of a panic that would end the process. It must be deferred.
func Recover(err *error) {
	if value := recover(); value != nil {
		slog.Error("a call panicked", "panic", value, "stack", string(debug.Stack()))
		*err = fmt.Errorf("panic: %v", value)
	}
}

// IsPermanent reports whether err came from Permanent.
func IsPermanent(err error) bool {
	_, ok := errors.AsType[permanent](err)
	return ok
}

type permanent struct{ error }

func (permanent) Permanent() bool { return true }
func (p permanent) Unwrap() error { return p.error }

type delayed struct {
	error
	delay                      time.Duration
	paused, ownLane, needsUser bool
}

func (d delayed) RetryAfter() time.Duration { return d.delay }
func (d delayed) Paused() bool              { return d.paused }
func (d delayed) PausesLane() bool          { return d.ownLane }
func (d delayed) Unwrap() error             { return d.error }

// OrSetup is for a failure that no record is to blame for, such as a model that cannot be had. It dead-letters nothing.
func OrSetup(err error) error {
	if err == nil || Passes(err) {
		return err
	}
	return Setup(err)
}
