package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/idiolect/idiolect/internal/app"
	"github.com/idiolect/idiolect/internal/origins"
	"github.com/idiolect/idiolect/internal/prose"
	"github.com/idiolect/idiolect/schemas"
)

const samples = 5

func (c *cli) learn() *cobra.Command {
	command := &cobra.Command{
		Use:     "learn FILE... --style S",
		Short:   "Learn a style from an author's sentences: ingest, make pairs, train once, and show samples",
		Example: "  idiolect learn sonnets.txt --style bard\n  idiolect learn novels/ --style austen --set llm.pack=16",
		Args:    cobra.MinimumNArgs(1),
		RunE: c.connected(func(ctx context.Context, a *app.App, files []string) error {
			if err := c.ingestFiles(ctx, a, files); err != nil {
				return err
			}
			if err := a.CheckTrainer(ctx, c.style); err != nil {
				return app.StillPending(err)
			}
			if err := a.Drain(ctx, c.style); err != nil {
				return err
			}
			pairs, err := a.State.Pairs.Current(ctx, c.style)
			if err != nil {
				return err
			}
			if err := printPairs(ctx, a, c.style, pairs); err != nil {
				return err
			}
			checkpoint, err := trainAndSynthesize(ctx, a, c.style)
			if err != nil {
				return err
			}
			fmt.Printf("Serving %s: %s, trained on %s.\n", checkpoint.ID, checkpoint.Base, checkpoint.Settings["device"])
			if rate, ok := checkpoint.Scores["copy_rate"]; ok {
				fmt.Printf("Copy rate of the model: %.0f%% of %.0f held-out sentences come back unchanged.\n", 100*rate, checkpoint.Scores["validation_pairs"])
			}
			return printSamples(ctx, a, c.style, pairs)
		}),
	}
	c.styleFlag(command, true)
	c.readingFlags(command)
	return command
}

// trainAndSynthesize trains twice if the style has a target and no classifier yet, which synthesis needs. It returns the served checkpoint.
func trainAndSynthesize(ctx context.Context, a *app.App, style string) (checkpoint schemas.Checkpoint, err error) {
	train := func() {
		if checkpoint, err = a.Train(ctx, style, false); err == nil {
			sayVerdict(checkpoint)
		}
	}
	wanted := *a.State.Styles.Known(style).SynthesisTarget > 0
	ready, err := a.HasClassifier(ctx, style)
	if err == nil && wanted && !ready {
		if train(); err == nil {
			ready, err = a.HasClassifier(ctx, style)
		}
	}
	if end := ""; err == nil && wanted && ready {
		if end, err = a.Synthesize(ctx, style); err == nil {
			say("The %s.", end)
		}
	} else if err == nil && wanted {
		say("Nothing is synthesized, because the style has no classifier: that takes 100 pairs whose sides differ.")
	}
	if err == nil {
		train()
	}
	if err != nil {
		return checkpoint, err
	}
	if checkpoint = a.State.Jobs.Serving(style); checkpoint.ID == "" {
		err = fmt.Errorf("no model serves style %s, because its group's new checkpoint was declined", style)
	}
	return checkpoint, err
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
