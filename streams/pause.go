package streams

import (
	"context"
	"time"
)

// pause holds back new calls, and reports whether the stage was not held back already.
func (w *workers[In, Out]) pause(delay time.Duration) bool {
	w.pauseMu.Lock()
	defer w.pauseMu.Unlock()
	now := time.Now()
	began := now.After(w.resume)
	if until := now.Add(delay); until.After(w.resume) {
		w.resume = until
	}
	w.working = false
	w.client.metrics.paused.WithLabelValues(w.Name).Set(1)
	return began
}

// endPause takes the time since which all has been well. It counts only if that is after the last pause.
func (w *workers[In, Out]) endPause(ctx context.Context, since time.Time) {
	w.pauseMu.Lock()
	ends := !w.working && since.After(w.resume)
	if ends {
		w.working = true
		w.client.metrics.paused.WithLabelValues(w.Name).Set(0)
	}
	w.pauseMu.Unlock()
	if ends && w.Paused != nil {
		w.Paused(ctx, nil)
	}
}

// awaitResume reports whether the stage is still running once no pause is in force.
func (w *workers[In, Out]) awaitResume() bool {
	for {
		w.pauseMu.Lock()
		left := time.Until(w.resume)
		w.pauseMu.Unlock()
		if running := sleep(w.running, left); left <= 0 || !running {
			return running
		}
	}
}
