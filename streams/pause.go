package streams

import "time"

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

// endPause reports whether a successful call is the first to have begun after the start or a pause.
func (w *workers[In, Out]) endPause(began time.Time) bool {
	w.pauseMu.Lock()
	defer w.pauseMu.Unlock()
	if w.working || began.Before(w.resume) {
		return false
	}
	w.working = true
	w.client.metrics.paused.WithLabelValues(w.Name).Set(0)
	return true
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
