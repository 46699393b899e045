// Package lazy opens models and stores when they are first needed.
package lazy

import "sync"

// Value opens a part once. A failure is not remembered, so it can be mended while the process runs.
type Value[T any] struct {
	mu     sync.Mutex
	value  T
	opened bool
}

// Get opens the part, unless it is open.
func (l *Value[T]) Get(open func() (T, error)) (T, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	var err error
	if !l.opened {
		l.value, err = open()
		l.opened = err == nil
	}
	return l.value, err
}

// Peek opens nothing.
func (l *Value[T]) Peek() (value T, opened bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.value, l.opened
}

// Map is a Value for each name.
type Map[T any] struct{ all sync.Map }

// Get opens a name's part, unless it is open.
func (l *Map[T]) Get(name string, open func() (T, error)) (T, error) {
	part, _ := l.all.LoadOrStore(name, new(Value[T]))
	return part.(*Value[T]).Get(open)
}

// Peek opens nothing.
func (l *Map[T]) Peek(name string) (value T, opened bool) {
	if part, ok := l.all.Load(name); ok {
		return part.(*Value[T]).Peek()
	}
	return value, false
}

// Opened yields the parts that are open.
func (l *Map[T]) Opened(yield func(T) bool) {
	for _, part := range l.all.Range {
		if value, opened := part.(*Value[T]).Peek(); opened && !yield(value) {
			return
		}
	}
}
