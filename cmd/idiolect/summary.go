package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/idiolect/idiolect/internal/app"
	"github.com/idiolect/idiolect/internal/state/origins"
	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/internal/train"
	"github.com/idiolect/idiolect/schemas"
)

// These print what learn has made.

const samples = 5

func printServed(checkpoint schemas.Checkpoint, style string) {
	if doubt := train.Doubt(checkpoint, style); doubt != "" {
		fmt.Printf("Trained %s on %s, but %s\n", checkpoint.ID, checkpoint.Settings["device"], doubt)
	} else {
		fmt.Printf("Serving %s: %s, trained on %s.\n", checkpoint.ID, checkpoint.Base, checkpoint.Settings["device"])
	}
}

func printPairs(ctx context.Context, a *app.App, style string, pairs []schemas.Pair) error {
	rejections, err := a.Rejections(ctx, style)
	if err != nil {
		return err
	}
	status, err := a.Status(ctx)
	if err != nil {
		return err
	}
	origins, reasons := map[string]int{}, map[string]int{}
	var copies, gated int
	for _, pair := range pairs {
		if origins[pair.Origin]++; pair.Origin == schemas.OriginTeacher && prose.Same(pair.Neutral, pair.Stylized) {
			copies++
		}
	}
	for _, r := range rejections {
		if reasons[r.Reason]++; r.Stage == "gate" && !r.Synthetic {
			gated++
		}
	}
	ledger := status.Styles[style]
	fmt.Printf("Sentences: %d = %d paired + %d rejected%s + %d dead.\n", ledger.Sentences, ledger.Paired, ledger.Rejected, breakdown(reasons), ledger.Dead)
	fmt.Printf("Pairs: %d%s.\n", len(pairs), breakdown(origins))
	if passed := origins[schemas.OriginTeacher]; passed > 0 {
		fmt.Printf("Gate pass rate: %d%% of %d sentences.\n", 100*passed/(passed+gated), passed+gated)
		fmt.Printf("Copy rate of the teacher: %d%% of its pairs have the same words on both sides.\n", 100*copies/passed)
	}
	if ledger.Dead > 0 {
		say("`idiolect dlq list` says why sentences are dead.")
	}
	return nil
}

func printSamples(ctx context.Context, a *app.App, style string, pairs []schemas.Pair) error {
	heading := "Held-out sentences, restyled:"
	shown := slices.DeleteFunc(slices.Clone(pairs), func(pair schemas.Pair) bool {
		return !prose.HeldOut(pair.Stylized) || !origins.Authored(pair.Origin)
	})
	if len(shown) == 0 {
		heading, shown = "Training sentences, restyled (none was held out):", pairs
	}
	requests := make([]schemas.TransferRequest, min(samples, len(shown)))
	for i := range requests {
		requests[i] = schemas.TransferRequest{Style: style, Text: prose.Tidy(shown[i].Neutral)}
	}
	results, err := a.Transfer(ctx, requests)
	if err != nil {
		return err
	}
	fmt.Printf("\n%s\n", heading)
	for i, result := range results {
		if result.Error != "" {
			return fmt.Errorf("cannot restyle the samples: %s", result.Message)
		}
		fmt.Printf("  %s\n    -> %s\n", requests[i].Text, result.Text)
	}
	return nil
}
