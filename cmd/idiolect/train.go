package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/idiolect/idiolect/internal/app"
	"github.com/idiolect/idiolect/internal/text/corpus"
	"github.com/idiolect/idiolect/internal/train"
	"github.com/idiolect/idiolect/schemas"
)

func (c *cli) train() *cobra.Command {
	command := &cobra.Command{
		Use:     "train --style S",
		Short:   "Train now on the pairs there are, wait, and print the new checkpoint's id",
		Example: "  idiolect train --style bard --set train.epochs=3",
		Args:    cobra.NoArgs,
		RunE: c.connected(func(ctx context.Context, a *app.App, _ []string) error {
			checkpoint, err := a.Train.Now(ctx, c.style, true)
			if err == nil {
				sayVerdict(checkpoint)
				if warning := train.Warning(checkpoint, c.style); warning != "" && checkpoint.Status != schemas.StatusDeclined {
					say("Warning: %s", warning)
				}
			}
			return printID(checkpoint, err)
		}),
	}
	c.styleFlag(command, true)
	return command
}

func sayVerdict(checkpoint schemas.Checkpoint) {
	if checkpoint.Status == schemas.StatusDeclined {
		say("Declined %s (%s). It is not served; `idiolect checkpoints promote %[1]s` overrules that.", checkpoint.ID, checkpoint.Reason)
	} else if checkpoint.Reason != "" {
		say("Promoted %s (%s).", checkpoint.ID, checkpoint.Reason)
	}
}

func (c *cli) distill() *cobra.Command {
	var base string
	var plain []string
	command := &cobra.Command{
		Use:     "distill --style S [--base NAME] [--plain FILE]",
		Short:   "Have the style's adapter teach a compact student, which is faster and changes less, and print the new checkpoint's id",
		Example: "  idiolect distill --style bard --plain help-pages/",
		Args:    cobra.NoArgs,
		RunE: c.connected(func(ctx context.Context, a *app.App, _ []string) (err error) {
			var rows []corpus.Row
			if len(plain) > 0 {
				if rows, err = c.readCorpus(ctx, plain, corpus.Cases); err != nil {
					return err
				}
			}
			checkpoint, err := a.Learn.Distill(ctx, c.style, base, rows, func(written, changed int) {
				say("The adapter has changed %d of %d new sentences.", changed, written)
			})
			if err == nil {
				sayVerdict(checkpoint)
			}
			return printID(checkpoint, err)
		}),
	}
	c.styleFlag(command, true)
	c.readingFlags(command)
	command.Flags().StringVar(&base, "base", "", "a BART, T5 or mT5 `model`, by name or folder (default: by language)")
	command.Flags().StringArrayVar(&plain, "plain", nil, "a `file` of plain sentences on your own subjects; may be repeated")
	return command
}
