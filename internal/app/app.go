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

	"github.com/prometheus/client_golang/prometheus"

	"github.com/idiolect/idiolect/internal/config"
	"github.com/idiolect/idiolect/internal/model/assets"
	"github.com/idiolect/idiolect/internal/model/checkpoints"
	"github.com/idiolect/idiolect/internal/state"
	"github.com/idiolect/idiolect/streams"
)

// App is one process's use of a home. Models and stores are opened when first needed.
type App struct {
	Kafka   *streams.Client
	State   *state.State
	Metrics *prometheus.Registry

	config   config.Config
	home     string
	service  bool
	progress io.Writer
	cache    assets.Cache
	store    checkpoints.Store
	parts
	notices
	budgets

	closeMu sync.Mutex
	closers []func() error
}

// Open connects to Kafka for a command that ends. Progress receives progress bars.
func Open(ctx context.Context, home string, settings config.Config, progress io.Writer) (*App, error) {
	return open(ctx, home, settings, progress, false)
}

// OpenService is Open for a process that stays up: it waits for servers that are not there yet, and logs what its stages say.
func OpenService(ctx context.Context, home string, settings config.Config, progress io.Writer) (*App, error) {
	return open(ctx, home, settings, progress, true)
}

func open(ctx context.Context, home string, settings config.Config, progress io.Writer, service bool) (*App, error) {
	a, err := offline(home, settings, progress)
	if err != nil {
		return nil, err
	}
	a.service, a.Metrics = service, prometheus.NewRegistry()
	if err := prepareHome(home); err != nil {
		return nil, err
	}
	if err := a.connect(ctx); err != nil {
		return nil, err
	}
	a.State = state.New(a.Kafka, a.indexPath(), state.StyleDefaults{
		Base: a.config.TrainBase, ClassifierBase: a.config.TrainClassifier, Threshold: int64(settings.TrainThreshold),
		BudgetTokens: int64(settings.BudgetTokens), BudgetCost: settings.BudgetCost,
		Language: settings.StyleLanguage, SynthesisTarget: int64(settings.SynthesizeTarget), ExtendVocabulary: settings.TrainExtendVocabulary,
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
	store, err := checkpoints.Open(cmp.Or(settings.CheckpointsURL, filepath.Join(home, "checkpoints")), settings.CheckpointsEndpoint, filepath.Join(home, "fetched"))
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
