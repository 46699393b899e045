package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/idiolect/idiolect/internal/app"
	"github.com/idiolect/idiolect/internal/text/corpus"
)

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
