package app

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync"

	"github.com/idiolect/idiolect/internal/assets"
	"github.com/idiolect/idiolect/internal/onnx"
	"github.com/idiolect/idiolect/internal/training"
	"github.com/idiolect/idiolect/vectorstore"
)

// parts are what stages share.
type parts struct {
	runtimePart  lazy[struct{}]
	embedderPart lazy[*onnx.Embedder]
	vectorsPart  lazy[vectorstore.Store]
	teacherPart  lazy[*teacher]
	classifiers  classifiers
	generators   generators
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

func (a *App) embedder(ctx context.Context) (*onnx.Embedder, error) {
	return a.embedderPart.get(func() (*onnx.Embedder, error) {
		if err := a.runtime(ctx); err != nil {
			return nil, err
		}
		dir, err := a.cache.Model(ctx, a.config.EmbedModel, assets.ONNX)
		if err != nil {
			return nil, err
		}
		embedder, err := onnx.LoadEmbedder(dir)
		if err != nil {
			return nil, fmt.Errorf("cannot load the embedder %s (%w): check embed.model", a.config.EmbedModel, err)
		}
		a.onClose(embedder.Close)
		return embedder, nil
	})
}

var notInName = regexp.MustCompile(`[^A-Za-z0-9_-]+`)

// vectors opens the embedder's own collection.
func (a *App) vectors(ctx context.Context) (vectorstore.Store, error) {
	return a.vectorsPart.get(func() (store vectorstore.Store, err error) {
		embedder, err := a.embedder(ctx)
		if err != nil {
			return nil, err
		}
		space := vectorstore.Space{Embedder: a.config.EmbedModel, Dimensions: embedder.Dimensions()}
		name := notInName.ReplaceAllString(a.config.KafkaPrefix+space.Embedder, "-")
		if a.config.QdrantURL == "" {
			store, err = vectorstore.OpenEmbedded(filepath.Join(a.home, "vectors", name), space)
		} else {
			store, err = vectorstore.OpenQdrant(ctx, vectorstore.QdrantConfig{
				URL: a.config.QdrantURL, APIKey: a.config.QdrantAPIKey, Collection: cmp.Or(a.config.QdrantCollection, name),
			}, space)
		}
		if err != nil {
			return nil, err
		}
		a.onClose(store.Close)
		return patientStore{store}, nil
	})
}

func (a *App) training() training.Service {
	return training.Service{Config: a.config, Cache: a.cache, Store: a.store, Python: a.python, Runtime: a.runtime, Notify: a.notify}
}
