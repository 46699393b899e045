package app

import (
	"context"
	"fmt"
	"os/exec"
	"sync"

	"github.com/idiolect/idiolect/internal/model/onnx"
	"github.com/idiolect/idiolect/internal/train"
)

// parts are what stages share.
type parts struct {
	runtimePart lazy[struct{}]
	embedders   lazies[*onnx.Embedder]
	inferences  lazies[*onnx.Inference]
	spaces      lazies[space]
	teacherPart lazy[*teacher]
	classifiers classifiers
	generators  generators
}

// lazy opens a part once. A failure is not remembered, so it can be mended while the process runs.
type lazy[T any] struct {
	mu     sync.Mutex
	value  T
	opened bool
}

func (l *lazy[T]) get(open func() (T, error)) (T, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	var err error
	if !l.opened {
		l.value, err = open()
		l.opened = err == nil
	}
	return l.value, err
}

// peek opens nothing.
func (l *lazy[T]) peek() (value T, opened bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.value, l.opened
}

// lazies is a lazy part for each name.
type lazies[T any] struct{ all sync.Map }

func (l *lazies[T]) get(name string, open func() (T, error)) (T, error) {
	part, _ := l.all.LoadOrStore(name, new(lazy[T]))
	return part.(*lazy[T]).get(open)
}

func (l *lazies[T]) peek(name string) (value T, opened bool) {
	if part, ok := l.all.Load(name); ok {
		return part.(*lazy[T]).peek()
	}
	return value, false
}

func (a *App) python(ctx context.Context) (string, error) {
	if a.config.PythonInterpreter == "" {
		return a.cache.Python(ctx)
	}
	path, err := exec.LookPath(a.config.PythonInterpreter)
	if err != nil {
		return "", fmt.Errorf("python.interpreter cannot be run (%w): correct it, or unset it to have an environment built", err)
	}
	return path, nil
}

func (a *App) runtime(ctx context.Context) error {
	_, err := a.runtimePart.get(func() (_ struct{}, err error) {
		library := a.config.ONNXLibrary
		if library == "" {
			if library, err = a.cache.Runtime(ctx); err != nil {
				return struct{}{}, err
			}
		}
		if err = onnx.Init(library); err != nil && a.config.ONNXLibrary != "" {
			err = fmt.Errorf("%w: correct onnx.library, or unset it to have one fetched", err)
		} else if err != nil {
			err = fmt.Errorf("%w: delete its folder to have it fetched again, or set onnx.library", err)
		}
		return struct{}{}, err
	})
	return err
}

func (a *App) training() train.Service {
	return train.Service{Config: a.config, Cache: a.cache, Store: a.store, Python: a.python, Runtime: a.runtime, Notify: a.notify, Embed: a.embedFor, MaskModel: a.maskModel}
}
