package llm

import "slices"

// longestRun bounds the questions with one prefix that go ahead of those that have waited longer.
const longestRun = 64

// line holds the questions that wait for a turn. Those with the same prefix leave it one after another, so
// that the teacher reads the prefix once and finds it in its cache for the rest. Between such runs, styles take turns.
type line struct {
	waiting []*waiter // in order of arrival
	last    waiter
	run     int
}

type waiter struct {
	style, prefix string
	called        chan struct{}
	dismissed     error // set if it was called to be sent away
}

func (l *line) join(w *waiter) { l.waiting = append(l.waiting, w) }

// leave reports whether the waiter was still in the line.
func (l *line) leave(w *waiter) bool {
	i := slices.Index(l.waiting, w)
	if i >= 0 {
		l.waiting = slices.Delete(l.waiting, i, i+1)
	}
	return i >= 0
}

// next takes one out of a line that is not empty.
func (l *line) next() *waiter {
	i := slices.IndexFunc(l.waiting, func(w *waiter) bool { return w.prefix == l.last.prefix })
	if l.run++; i < 0 || l.run > longestRun {
		l.run, i = 1, max(0, slices.IndexFunc(l.waiting, func(w *waiter) bool { return w.style != l.last.style }))
	}
	w := l.waiting[i]
	l.last, l.waiting = *w, slices.Delete(l.waiting, i, i+1)
	return w
}
