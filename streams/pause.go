package streams

import (
	"context"
	"maps"
	"slices"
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

// lanePause is the cause of one lane's pause.
type lanePause struct {
	error
	lane   string
	resume time.Time
}

func (p lanePause) Lane() string  { return p.lane }
func (p lanePause) Unwrap() error { return p.error }

// staleLane is how long after its time a lane that has not been tried again counts as gone to another process.
const staleLane = time.Minute

func (w *workers[In, Out]) pauseLane(ctx context.Context, p lanePause) {
	w.pauseMu.Lock()
	began := time.Now().After(w.pausedLanes[p.lane].resume)
	w.pausedLanes[p.lane] = p
	w.client.metrics.paused.WithLabelValues(w.Name).Set(1)
	w.pauseMu.Unlock()
	if began {
		w.tell(ctx, p)
	}
}

func (w *workers[In, Out]) laneResumesIn(lane string) time.Duration {
	w.pauseMu.Lock()
	defer w.pauseMu.Unlock()
	return time.Until(w.pausedLanes[lane].resume)
}

// endPause takes the time since which all has been well in some lanes. It counts only if that is after the last pause.
func (w *workers[In, Out]) endPause(ctx context.Context, since time.Time, well func(lane string) bool) {
	w.pauseMu.Lock()
	before := len(w.pausedLanes)
	maps.DeleteFunc(w.pausedLanes, func(lane string, p lanePause) bool {
		return well(lane) && since.After(p.resume) || since.Sub(p.resume) > staleLane
	})
	ends := since.After(w.resume) && (!w.working || len(w.pausedLanes) < before)
	var lasting []lanePause
	if ends {
		w.working, lasting = true, slices.Collect(maps.Values(w.pausedLanes))
		w.client.metrics.paused.WithLabelValues(w.Name).Set(float64(min(1, len(lasting))))
	}
	w.pauseMu.Unlock()
	if ends {
		w.tell(ctx, nil)
	}
	for _, p := range lasting {
		w.tell(ctx, p)
	}
}

func (w *workers[In, Out]) tell(ctx context.Context, cause error) {
	if w.Paused != nil {
		w.Paused(ctx, cause)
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
