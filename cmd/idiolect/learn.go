package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/idiolect/idiolect/internal/app"
	"github.com/idiolect/idiolect/internal/learn"
	"github.com/idiolect/idiolect/internal/text/corpus"
	"github.com/idiolect/idiolect/schemas"
)

func (c *cli) learn() *cobra.Command {
	var limit uint
	command := &cobra.Command{
		Use:     "learn FILE... --style S",
		Short:   "Learn a style from an author's sentences: ingest, make pairs, train, and show samples",
		Example: "  idiolect learn sonnets.txt --style bard\n  idiolect learn novels/ --style austen --sentences 3000\n  idiolect learn dialogue.csv --column line --style-column voice",
		Args:    cobra.MinimumNArgs(1),
		RunE: c.connected(func(ctx context.Context, a *app.App, files []string) error {
			rows, t, unread := c.readAll(ctx, files, corpus.Sentences)
			if len(rows) == 0 {
				return unread
			}
			if !c.cast.Apart {
				return learnStyle(ctx, a, c.style, rows, int(limit), slices.ContainsFunc(files, piped), func(added int) error {
					sayIngested(t, added)
					return unread
				})
			} else if say("Read %d sentences. %s", t.used, t.passedOver()); unread != nil {
				return unread
			}
			return c.learnVoices(ctx, a, rows, int(limit), slices.ContainsFunc(files, piped))
		}),
	}
	c.sentenceFlags(command)
	command.Flags().UintVar(&limit, "sentences", 0, "stop when the style has the `N` most useful of these sentences (default: all)")
	return command
}

// learnStyle tells planned how many of the rows are new. An error from that stops it, once the first ones are enqueued.
func learnStyle(ctx context.Context, a *app.App, style string, rows []corpus.Row, limit int, piped bool, planned func(added int) error) error {
	plan, err := a.Learn.Plan(ctx, style, rows, limit)
	if err == nil {
		unread := planned(plan.New)
		if err = cmp.Or(a.Learn.Enqueue(ctx, style, plan.First), unread); err == nil {
			err = follow(ctx, a, plan)
		}
	}
	if err != nil && limit == 0 && piped { // a later run cannot read it again
		if failure := a.Learn.Enqueue(context.WithoutCancel(ctx), style, rows); failure != nil && failure.Error() != err.Error() {
			say("What was piped in is not stored: %v", failure)
		}
	}
	return err
}

// fewestOfAVoice is in sentences. A play has dozens of parts that are smaller, and the teacher would be paid for them in vain.
const fewestOfAVoice = 50

// learnVoices takes the one who says most first, and goes on after one that fails.
func (c *cli) learnVoices(ctx context.Context, a *app.App, rows []corpus.Row, limit int, piped bool) (err error) {
	var styles []string
	voices := map[string][]corpus.Row{}
	for _, row := range rows {
		style := cmp.Or(row.Style, c.style)
		if style != "" && voices[style] == nil {
			styles = append(styles, style)
		}
		voices[style] = append(voices[style], row)
	}
	sayLeftOut(len(voices[""]))
	slices.SortStableFunc(styles, func(a, b string) int { return len(voices[b]) - len(voices[a]) })
	for i, style := range styles {
		own := voices[style]
		if i > 0 && len(own) < fewestOfAVoice && len(c.cast.Wanted) == 0 {
			say("Passed over %.500s, with under %d sentences each: --speaker '*' learns those too.", strings.Join(styles[i:], ", "), fewestOfAVoice)
			break
		}
		failure := learnStyle(ctx, a, style, own, limit, piped, func(added int) error {
			say("\nStyle %s: %d sentences, %d new.", style, len(own), added)
			return nil
		})
		if failure != nil {
			err = errors.Join(err, fmt.Errorf("style %s: %w", style, failure))
		}
	}
	return err
}

func piped(path string) bool {
	info, err := os.Stat(path)
	return path == "-" || err == nil && !info.IsDir() && !info.Mode().IsRegular()
}

// follow carries out a plan whose first sentences are enqueued.
func follow(ctx context.Context, a *app.App, plan learn.Plan) error {
	if err := sayPlan(ctx, a, plan); err != nil {
		return err
	}
	result, err := a.Learn.Run(ctx, plan, learn.Observer{
		Trained: sayVerdict, Paired: printSummary, Forward: printForward, Note: sayNote,
		First: func(checkpoint schemas.Checkpoint, teaching, training time.Duration) {
			if checkpoint.Status != schemas.StatusDeclined {
				printServed(checkpoint, plan.Style)
				say("This is a first model. `idiolect transfer --style %s` uses it now, from another terminal.", plan.Style)
			}
			sayRest(plan, teaching, training)
		},
	})
	if err == nil {
		printSamples(result, plan.Style)
	}
	return err
}
