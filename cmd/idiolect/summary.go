package main

import (
	"fmt"

	"github.com/idiolect/idiolect/internal/learn"
	"github.com/idiolect/idiolect/internal/pairs/forward"
	"github.com/idiolect/idiolect/internal/train"
	"github.com/idiolect/idiolect/schemas"
)

// These print what learn has made.

func printServed(checkpoint schemas.Checkpoint, style string) {
	if warning := train.Warning(checkpoint, style); warning != "" {
		fmt.Printf("Trained %s on %s, but %s\n", checkpoint.ID, checkpoint.Settings["device"], warning)
	} else {
		fmt.Printf("Serving %s: %s, trained on %s.\n", checkpoint.ID, checkpoint.Base, checkpoint.Settings["device"])
	}
}

func printSummary(s learn.Summary) {
	fmt.Printf("Sentences: %d = %d paired + %d rejected%s + %d dead.\n", s.Sentences, s.Paired, s.Rejected, breakdown(s.Reasons), s.Dead)
	fmt.Printf("Pairs: %d%s.\n", s.Pairs, breakdown(s.Origins))
	if passed := s.Origins[schemas.OriginTeacher]; passed > 0 {
		fmt.Printf("Gate pass rate: %d%% of %d sentences.\n", 100*passed/(passed+s.Stopped), passed+s.Stopped)
		fmt.Printf("Copy rate of the teacher: %d%% of its pairs have the same words on both sides.\n", 100*s.Copies/passed)
	}
	if s.Dead > 0 {
		say("`idiolect dlq list` says why sentences are dead.")
	}
}

func printForward(made forward.Made) {
	fmt.Print("Forward pairs. ")
	if printVerdicts(made.Verdicts); made.Stopped != nil {
		say("Warning: %v.", made.Stopped)
	}
}

func printSamples(r learn.Result, style string) {
	printServed(r.Checkpoint, style)
	if share, ok := r.Checkpoint.Scores["success"]; ok {
		fmt.Printf("Success: %.0f%% of its rewrites are in the style and say the same. `idiolect eval` has the parts.\n", 100*share)
	}
	if rate, ok := r.Checkpoint.Scores["copy_rate"]; ok {
		fmt.Printf("Copy rate of the model: %.0f%% of %.0f held-out sentences come back unchanged.\n", 100*rate, r.Checkpoint.Scores["validation_pairs"])
	}
	if r.HeldOut {
		fmt.Println("\nHeld-out sentences, restyled:")
	} else {
		fmt.Println("\nTraining sentences, restyled (none was held out):")
	}
	for i, output := range r.Outputs {
		fmt.Printf("  %s\n    -> %s\n", r.Inputs[i], output)
	}
}
