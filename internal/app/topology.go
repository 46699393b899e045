package app

import (
	"github.com/idiolect/idiolect/internal/pipeline"
	"github.com/idiolect/idiolect/internal/pipeline/bound"
	t "github.com/idiolect/idiolect/internal/state/topics"
)

// Topology is the whole stream: each step's stage, input topic, processor and output topics. Any of them can also
// write to the dead topic. It opens nothing, so a zero App will do for the names.
func (a *App) Topology() pipeline.Topology {
	topology := pipeline.Topology{
		Pairing: []pipeline.Step{
			pipeline.Stage("embed", t.Sentences, a.embed, t.Embedded),
			pipeline.Stage("filter", t.Embedded, a.filter, t.Accepted, t.Rejected, t.Candidates),
			pipeline.Stage("curate", t.Parked, a.curate, t.Demonstrations, t.Accepted),
			pipeline.Stage("curate.refresh", t.Pairs, a.refresh, t.Demonstrations),
			pipeline.Stage("invert", t.Accepted, a.invert, t.Candidates, t.Parked),
			pipeline.Stage("gate", t.Candidates, a.gate, t.Pairs, t.Rejected, t.Accepted),
		},
		Training: []pipeline.Step{
			pipeline.Stage("accumulate", t.Pairs, a.count, t.TrainingRequests),
			pipeline.Stage("accumulate.corrections", t.Corrections, a.correct, t.Pairs),
			pipeline.Stage("accumulate.schedule", t.TrainingRequests, a.schedule, t.Jobs),
			pipeline.Stage("finetune", t.Jobs, a.finetune, t.Checkpoints, t.TrainingRequests, t.SynthesisRequests),
		},
		Synthesis: []pipeline.Step{
			pipeline.Stage("synthesize", t.SynthesisRequests, a.synthesize, t.Synthesis),
			pipeline.Stage("synthesize.release", t.Synthesis, a.release, t.Sentences, t.SynthesisRequests),
		},
		Serving: []pipeline.Step{
			pipeline.Stage("serve", t.Requests, a.serve, t.TransferResults),
		},
	}
	for _, settings := range a.Settings.Bindings() {
		if b := (&bound.Binding{Binding: settings, Registry: a.registry}); b.Results == "" {
			topology.Intake = append(topology.Intake, pipeline.Stage("embed.bind."+b.Name, b.In(), a.takeIn(b)))
		} else {
			topology.Serving = append(topology.Serving, pipeline.Stage("serve.bind."+b.Name, b.In(), a.serveBound(b), b.Out()))
		}
	}
	return topology
}
