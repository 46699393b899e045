package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/idiolect/idiolect/internal/app"
	"github.com/idiolect/idiolect/internal/text/corpus"
	"github.com/idiolect/idiolect/schemas"
)

func (c *cli) learn() *cobra.Command {
	var limit uint
	command := &cobra.Command{
		Use:     "learn FILE... --style S",
		Short:   "Learn a style from an author's sentences: ingest, make pairs, train, and show samples",
		Example: "  idiolect learn sonnets.txt --style bard\n  idiolect learn novels/ --style austen --sentences 3000",
		Args:    cobra.MinimumNArgs(1),
		RunE: c.connected(func(ctx context.Context, a *app.App, files []string) error {
			rows, t, unread := c.readAll(ctx, files, corpus.Sentences)
			if len(rows) == 0 {
				return unread
			}
			plan, err := a.Plan(ctx, c.style, rows, int(limit))
			if err == nil {
				sayIngested(t, plan.New)
				if err = cmp.Or(enqueue(ctx, a, c.style, plan.First), unread); err == nil {
					err = c.follow(ctx, a, plan)
				}
			}
			if err != nil && limit == 0 && slices.ContainsFunc(files, piped) { // a later run cannot read it again
				if failure := enqueue(context.WithoutCancel(ctx), a, c.style, rows); failure != nil && failure.Error() != err.Error() {
					say("What was piped in is not stored: %v", failure)
				}
			}
			return err
		}),
	}
	c.styleFlag(command, true)
	c.readingFlags(command)
	command.Flags().UintVar(&limit, "sentences", 0, "stop when the style has the `N` most useful of these sentences (default: all)")
	return command
}

func piped(path string) bool {
	info, err := os.Stat(path)
	return path == "-" || err == nil && !info.IsDir() && !info.Mode().IsRegular()
}

func enqueue(ctx context.Context, a *app.App, style string, rows []corpus.Row) error {
	intake := a.Intake(ctx, style)
	for _, row := range rows {
		if err := intake.Add(row); err != nil {
			return err
		}
	}
	return intake.Flush()
}

// follow carries out a plan whose first sentences are enqueued.
func (c *cli) follow(ctx context.Context, a *app.App, plan app.Plan) error {
	if err := sayPlan(ctx, a, c.style, plan); err != nil {
		return err
	}
	if err := a.CheckTrainer(ctx, c.style); err != nil {
		return app.StillPending(err)
	}
	teaching, err := a.TimedDrain(ctx, c.style)
	if err == nil && len(plan.Rest) > 0 {
		if err = c.serveFirst(ctx, a, plan, teaching); err == nil {
			err = enqueue(ctx, a, c.style, plan.Rest)
		}
		if err == nil {
			err = a.Drain(ctx, c.style)
		}
	}
	if err != nil {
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
	printServed(checkpoint, c.style)
	if rate, ok := checkpoint.Scores["copy_rate"]; ok {
		fmt.Printf("Copy rate of the model: %.0f%% of %.0f held-out sentences come back unchanged.\n", 100*rate, checkpoint.Scores["validation_pairs"])
	}
	return printSamples(ctx, a, c.style, pairs)
}

// serveFirst trains on the pairs so far. The teacher rests meanwhile, so the two never need memory at once.
func (c *cli) serveFirst(ctx context.Context, a *app.App, plan app.Plan, teaching time.Duration) error {
	if pairs, err := a.State.Pairs.Since(ctx, c.style, nil); pairs == 0 || err != nil {
		return err
	}
	began := time.Now()
	checkpoint, err := a.Train(ctx, c.style, false)
	if err != nil {
		return err
	}
	if sayVerdict(checkpoint); checkpoint.Status != schemas.StatusDeclined {
		printServed(checkpoint, c.style)
		say("This is a first model. `idiolect transfer --style %s` uses it now, from another terminal.", c.style)
	}
	sayRest(plan, teaching, time.Since(began))
	return nil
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
