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

// build gives each service the tables, settings and other services that it needs, from the lowest up.
func (a *App) build(home string, progress io.Writer, service bool) {
	c, library, kafka := a.Settings, a.library, a.Kafka
	st := state.New(kafka, indexPath(home, c), state.StyleDefaults{
		Base: c.TrainBase, ClassifierBase: c.TrainClassifier, Threshold: int64(c.TrainThreshold),
		BudgetTokens: int64(c.BudgetTokens), BudgetCost: c.BudgetCost,
		Language: c.StyleLanguage, SynthesisTarget: int64(c.SynthesizeTarget), ExtendVocabulary: c.TrainExtendVocabulary,
	})
	a.state, st.Notices.Unheard = st, service
	a.Styles = &style.Service{
		Styles: st.Styles, Kafka: kafka, Ledger: st.Ledger, Pairs: st.Pairs, Replies: st.Replies,
		Language: c.StyleLanguage, Group: c.TrainGroup, BudgetTokens: c.BudgetTokens, BudgetCost: c.BudgetCost, Given: c.Declare, Synthesizes: c.SynthesizeTarget > 0,
	}
	a.Catalog = &model.Catalog{
		Kafka: kafka, Jobs: st.Jobs, Styles: st.Styles, Notices: st.Notices, Corrections: st.Corrections, Library: library, Protect: c.Protect, Keep: c.CheckpointsKeep,
	}
	a.Server = model.NewServer(a.Catalog, c.ServeMemory)
	a.Gates = model.Gates{Settings: c.Gate, Server: a.Server}
	a.spaces = &vectors.Spaces{Kafka: kafka, Ledger: st.Ledger, Styles: st.Styles, Settings: c.Qdrant, Prefix: c.KafkaPrefix, Library: library, Home: home, Patient: service}
	a.teacher = &teacher.Service{
		Kafka: kafka, Jobs: st.Jobs, Notices: st.Notices, Replies: st.Replies, Styles: a.Styles, Library: library, Spaces: a.spaces, Metrics: a.Metrics,
		Settings: c.LLM, Mask: c.MaskContacts, OnCluster: c.OnCluster(), Grace: c.ShutdownTimeout,
	}
	a.Eval = &eval.Service{
		Jobs: st.Jobs, Pairs: st.Pairs, Pools: st.Pools, Home: home, Styles: a.Styles, Library: library, Server: a.Server, Teacher: a.teacher, Gates: a.Gates,
		Mask: c.Mask, FilterThreshold: c.FilterThreshold, FluencyModel: c.EvalLanguageModel, Device: c.TrainDevice, Concurrency: c.LLMConcurrency, Demonstrations: c.LLMDemonstrations,
	}
	a.Pipeline = &pipeline.Pipeline{
		Topology: a.Topology(), State: st, Home: home, Progress: progress, ReleaseVectors: a.spaces.Release,
		Bindings: c.Bindings(), OnCluster: c.OnCluster(), OwnVectors: c.QdrantURL == "", Grace: c.ShutdownTimeout, Patience: c.StallTimeout, MostDrafts: c.CurateSize,
	}
	a.Status = &status.Service{State: st, Pipeline: a.Pipeline}
	a.Train = &train.Service{
		Trainer: train.Trainer{Library: library, Settings: c.Train}, Asked: c.Request(), Protect: c.Protect,
		Kafka: kafka, Jobs: st.Jobs, Pairs: st.Pairs, Notices: st.Notices, Styles: a.Styles, Catalog: a.Catalog, Server: a.Server, Pipeline: a.Pipeline,
	}
	a.Pairs = &pairs.Service{
		Kafka: kafka, Corrections: st.Corrections, Ledger: st.Ledger, Pairs: st.Pairs, Pools: st.Pools, Syntheses: st.Syntheses,
		Styles: a.Styles, Pipeline: a.Pipeline, Catalog: a.Catalog, Mask: c.Mask,
	}
	a.Sources = &pairs.Sources{Service: a.Pairs, Home: home, Progress: progress, Library: library, Server: a.Server, Teacher: a.teacher, Eval: a.Eval, Gates: a.Gates, Train: a.Train}
	a.Forward = &forward.Service{
		Kafka: kafka, Styles: st.Styles, Ledger: st.Ledger, Notices: st.Notices, Pairs: a.Pairs, Teacher: a.teacher, Gates: a.Gates,
		Mask: c.Mask, Settings: c.LLM, Wanted: c.SynthesizeForward, Home: home, Progress: progress,
	}
	if c.ServeFallback == "teacher" {
		a.Server.Fallback = (&forward.Fallback{Service: a.Forward}).Rewrite
	}
	a.Learn = &learn.Service{
		Jobs: st.Jobs, Ledger: st.Ledger, Stored: st.Pairs, Teacher: c.LLM,
		Library: library, Server: a.Server, Styles: a.Styles, Pipeline: a.Pipeline, Status: a.Status, Train: a.Train, Pairs: a.Pairs, Forward: a.Forward,
	}
	a.Forget = &forget.Service{
		Kafka: kafka, Jobs: st.Jobs, Ledger: st.Ledger, Stored: st.Pairs, Store: library.Store, Catalog: a.Catalog, Spaces: a.spaces, Pipeline: a.Pipeline, Pairs: a.Pairs, Train: a.Train,
		Bindings: c.Bindings(), Caches: forget.Caches{Home: home, Index: indexPath(home, c)},
	}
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
