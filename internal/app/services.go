package app

import (
	"io"

	"github.com/idiolect/idiolect/internal/eval"
	"github.com/idiolect/idiolect/internal/forget"
	"github.com/idiolect/idiolect/internal/learn"
	"github.com/idiolect/idiolect/internal/model"
	"github.com/idiolect/idiolect/internal/pairs"
	"github.com/idiolect/idiolect/internal/pairs/forward"
	"github.com/idiolect/idiolect/internal/pipeline"
	"github.com/idiolect/idiolect/internal/pipeline/status"
	"github.com/idiolect/idiolect/internal/state"
	"github.com/idiolect/idiolect/internal/style"
	"github.com/idiolect/idiolect/internal/teacher"
	"github.com/idiolect/idiolect/internal/train"
	"github.com/idiolect/idiolect/internal/vectors"
)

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
		Topology: a.Topology(), Home: home, Progress: progress, ReleaseVectors: a.spaces.Release, Follow: st.Follow,
		Kafka: kafka, Jobs: st.Jobs, Ledger: st.Ledger, Notices: st.Notices, Pairs: st.Pairs, Pools: st.Pools, Replies: st.Replies, Styles: st.Styles,
		Bindings: c.Bindings(), OnCluster: c.OnCluster(), OwnVectors: c.QdrantURL == "", Grace: c.ShutdownTimeout, Patience: c.StallTimeout, MostDrafts: c.CurateSize,
	}
	a.Status = &status.Service{
		Kafka: kafka, Jobs: st.Jobs, Ledger: st.Ledger, Notices: st.Notices, Pairs: st.Pairs, Replies: st.Replies, Styles: st.Styles, Syntheses: st.Syntheses, Pipeline: a.Pipeline,
	}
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
