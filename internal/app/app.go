// Package app wires settings, Kafka, models and processors into the running product.
// topology.go is the stream; the other files are what commands do with it.
package app

import (
	"cmp"
	"context"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"sync"

	"github.com/idiolect/idiolect/internal/assets"
	"github.com/idiolect/idiolect/internal/checkpoints"
	"github.com/idiolect/idiolect/internal/config"
	"github.com/idiolect/idiolect/internal/state"
	"github.com/idiolect/idiolect/internal/topics"
	"github.com/idiolect/idiolect/streams"
)

// App is one process's use of a home. Models and stores are opened when first needed.
type App struct {
	Kafka *streams.Client
	State *state.State

	config   config.Config
	home     string
	progress io.Writer
	cache    assets.Cache
	store    checkpoints.Store
	parts
	notices

	closeMu sync.Mutex
	closers []func() error
}

// Open connects to Kafka. Progress receives progress bars.
func Open(ctx context.Context, home string, settings config.Config, progress io.Writer) (*App, error) {
	a, err := offline(home, settings, progress)
	if err != nil {
		return nil, err
	}
	if err := prepareHome(home); err != nil {
		return nil, err
	}
	all := make([]streams.AnyTopic, len(topics.All))
	for i, entry := range topics.All {
		all[i] = entry.Topic
	}
	a.Kafka, err = streams.Open(ctx, streams.Config{
		Brokers: settings.KafkaBrokers, Dir: filepath.Join(home, "broker"), Listen: settings.KafkaListen,
		Prefix: settings.KafkaPrefix, Partitions: settings.KafkaPartitions,
	}, all...)
	if err != nil {
		return nil, err
	}
	a.onClose(a.Kafka.Close)
	a.State = state.New(a.Kafka, state.StyleDefaults{
		Base: a.config.TrainBase, ClassifierBase: a.config.TrainClassifier, Threshold: int64(settings.TrainThreshold),
	})
	a.onClose(a.State.Close)
	a.openShelves()
	return a, nil
}

// offline is an App that can fetch and load things but has no Kafka.
func offline(home string, settings config.Config, progress io.Writer) (*App, error) {
	assets.DisableTelemetry()
	cacheDir, err := assets.DefaultDir()
	if err != nil {
		return nil, err
	}
	// These are stored in events, and must mean the same in a process with another working folder.
	for _, model := range []*string{&settings.EmbedModel, &settings.TrainBase, &settings.TrainClassifier} {
		if path, ok := assets.Folder(*model); ok {
			*model = path
		}
	}
	store, err := checkpoints.Open(cmp.Or(settings.CheckpointsURL, filepath.Join(home, "checkpoints")))
	if err != nil {
		return nil, err
	}
	return &App{config: settings, home: home, progress: progress, cache: assets.Cache{Dir: cacheDir, Progress: progress}, store: store}, nil
}

// Close releases everything, newest first.
func (a *App) Close() (err error) {
	for _, closer := range slices.Backward(a.closers) {
		err = errors.Join(err, closer())
	}
	a.closers = nil
	return err
}

func (a *App) onClose(closer func() error) {
	a.closeMu.Lock()
	defer a.closeMu.Unlock()
	a.closers = append(a.closers, closer)
}
