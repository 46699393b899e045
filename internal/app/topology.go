package app

import (
	t "github.com/idiolect/idiolect/internal/state/topics"
)

// topology is the whole stream: each step's stage, input topic, processor and output topics.
// Any of them can also write to the dead topic.
var topology = []step{
	stage("embed", t.Sentences, (*App).embed, t.Embedded),
	stage("filter", t.Embedded, (*App).filter, t.Accepted, t.Rejected, t.Candidates),
	stage("curate", t.Parked, (*App).curate, t.Demonstrations, t.Accepted),
	stage("curate.refresh", t.Pairs, (*App).refresh, t.Demonstrations),
	stage("invert", t.Accepted, (*App).invert, t.Candidates, t.Parked),
	stage("gate", t.Candidates, (*App).gate, t.Pairs, t.Rejected, t.Accepted),
	stage("accumulate", t.Pairs, (*App).count, t.TrainingRequests),
	stage("accumulate.schedule", t.TrainingRequests, (*App).schedule, t.Jobs),
	stage("finetune", t.Jobs, (*App).finetune, t.Checkpoints, t.TrainingRequests, t.SynthesisRequests),
	stage("synthesize", t.SynthesisRequests, (*App).synthesize, t.Synthesis),
	stage("synthesize.release", t.Synthesis, (*App).release, t.Sentences, t.SynthesisRequests),
	stage("serve", t.TransferRequests, (*App).serve, t.TransferResults),
}

// The stages that give a sentence its outcome, and those that turn pairs into a checkpoint.
var (
	pairStages  = []string{"embed", "filter", "curate", "invert", "gate"}
	trainStages = []string{"accumulate", "finetune"}
)
