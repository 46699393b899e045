// Package app builds the services from the settings, and declares the topology. It holds no rule.
package app

import (
	"cmp"
	"context"
	"errors"
	"io"
	"path/filepath"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"

	"github.com/idiolect/idiolect/internal/assets"
	"github.com/idiolect/idiolect/internal/config"
	"github.com/idiolect/idiolect/internal/eval"
	"github.com/idiolect/idiolect/internal/forget"
	"github.com/idiolect/idiolect/internal/httpapi"
	"github.com/idiolect/idiolect/internal/inference/vllm"
	"github.com/idiolect/idiolect/internal/learn"
	"github.com/idiolect/idiolect/internal/model"
	"github.com/idiolect/idiolect/internal/model/checkpoints"
	"github.com/idiolect/idiolect/internal/model/pretrained"
	"github.com/idiolect/idiolect/internal/pairs"
	"github.com/idiolect/idiolect/internal/pairs/forward"
	"github.com/idiolect/idiolect/internal/pipeline"
	"github.com/idiolect/idiolect/internal/pipeline/kafka"
	"github.com/idiolect/idiolect/internal/pipeline/status"
	"github.com/idiolect/idiolect/internal/state"
	"github.com/idiolect/idiolect/internal/style"
	"github.com/idiolect/idiolect/internal/teacher"
	"github.com/idiolect/idiolect/internal/train"
	"github.com/idiolect/idiolect/internal/vectors"
	"github.com/idiolect/idiolect/streams"
)

// App is the services of one process on one home. Models and stores are opened when first needed.
type App struct {
	Styles   *style.Service
	Catalog  *model.Catalog
	Server   *model.Server
	Eval     *eval.Service
	Pipeline *pipeline.Pipeline
	Status   *status.Service
	Train    *train.Service
	Pairs    *pairs.Service
	Sources  *pairs.Sources
	Forward  *forward.Service
	Learn    *learn.Service
	Forget   *forget.Service

	Gates model.Gates

	Settings config.Config
	Kafka    *streams.Client
	Metrics  *prometheus.Registry

	state    *state.State
	library  *model.Library
	spaces   *vectors.Spaces
	teacher  *teacher.Service
	registry *kafka.Registry
	unlock   func() error
	up       bool // whether the stages run for good, and not for one command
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
	if err := PrepareHome(home); err != nil {
		return nil, err
	}
	lock := homeLock(home)
	if shared, err := lock.TryRLock(); !shared {
		return nil, cmp.Or(err, errErasing)
	}
	a, err := connect(ctx, home, settings, progress, service)
	if err != nil {
		return nil, errors.Join(err, lock.Unlock())
	}
	if a.unlock, err = lock.Unlock, errErasing; !a.Kafka.Rewriting() {
		if err = a.catchUp(ctx); err == nil {
			err = a.Forget.Mend(ctx)
		}
	}
	if err != nil {
		return nil, errors.Join(err, a.Close())
	}
	return a, nil
}

func connect(ctx context.Context, home string, settings config.Config, progress io.Writer, service bool) (*App, error) {
	library, err := OpenLibrary(home, &settings, progress)
	if err != nil {
		return nil, err
	}
	c := settings
	a := &App{Settings: c, library: library, Metrics: prometheus.NewRegistry(), unlock: func() error { return nil }}
	if a.Kafka, err = kafka.Connect(ctx, c.Kafka, c.Bindings(), home, service, a.Metrics); err != nil {
		return nil, err
	}
	if a.registry, err = kafka.RegistryOf(c.Kafka); err != nil {
		return nil, errors.Join(err, a.Kafka.Close())
	}
	a.build(home, progress, service)
	return a, nil
}

// OpenLibrary builds the part that fetches and loads models, which needs no Kafka. It makes the folders among the settings absolute.
func OpenLibrary(home string, settings *config.Config, progress io.Writer) (*model.Library, error) {
	assets.DisableTelemetry()
	cacheDir, err := assets.DefaultDir()
	if err != nil {
		return nil, err
	}
	// These are stored in events, and must mean the same in a process with another working folder.
	for _, name := range []*string{&settings.EmbedModel, &settings.TrainBase, &settings.TrainClassifier} {
		if path, ok := assets.Folder(*name); ok {
			*name = path
		}
	}
	store, err := checkpoints.Open(cmp.Or(settings.CheckpointsURL, filepath.Join(home, "checkpoints")), settings.CheckpointsEndpoint, filepath.Join(home, "fetched"))
	if err != nil {
		return nil, err
	}
	models := &pretrained.Models{Settings: settings.Models, Cache: assets.Cache{Dir: cacheDir, Progress: progress}}
	return &model.Library{Models: models, Store: store, Remote: vllm.Server{URL: settings.ServeBaseURL, Key: settings.ServeAPIKey}}, nil
}

// Up runs the stages, and beside them alongside, until ctx ends.
func (a *App) Up(ctx context.Context, stages []string, alongside func(context.Context) error) error {
	a.Metrics.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	if pipeline.NeedIndex(stages) {
		a.Metrics.MustRegister(a.Status)
	}
	if err := a.Styles.Redeclare(ctx); err != nil {
		return err
	}
	a.up = true
	return a.Pipeline.Up(ctx, stages, alongside)
}

// HTTP is what the routes call.
func (a *App) HTTP() httpapi.Services {
	return httpapi.Services{
		Catalog: a.Catalog, Server: a.Server, Pipeline: a.Pipeline, Status: a.Status, Pairs: a.Pairs, Gates: a.Gates,
		Styles: a.state.Styles, Kafka: a.Kafka, Metrics: a.Metrics,
	}
}

// Close releases everything.
func (a *App) Close() error {
	return errors.Join(a.library.Close(), a.state.Close(), a.Kafka.Close(), a.unlock())
}
