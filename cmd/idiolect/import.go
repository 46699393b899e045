package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/idiolect/idiolect/internal/app"
	"github.com/idiolect/idiolect/internal/corpus"
)

func (c *cli) importCommand() *cobra.Command {
	command := &cobra.Command{
		Use:       "import pairs|demos FILE --style S",
		Short:     "Add training pairs or demonstrations from a TSV file with the columns neutral and stylized",
		Example:   "  idiolect import pairs examples/pirate/pairs.tsv --style pirate",
		ValidArgs: []string{"pairs", "demos"},
		Args:      kindThen(1),
		RunE: c.connected(func(ctx context.Context, a *app.App, args []string) error {
			var rows []corpus.Row
			read, skipped, err := readRows(ctx, args[1:], corpus.Pairs, func(row corpus.Row) error {
				rows = append(rows, row)
				return nil
			})
			if err != nil {
				return err
			}
			publish := a.ImportPairs
			if args[0] == "demos" {
				publish = a.ImportDemonstrations
			}
			added, err := publish(ctx, c.style, rows)
			if err == nil {
				say("Read %d %s: %d new or changed, %d already imported or repeating an earlier row's stylized side. Skipped %d lines.",
					read, args[0], added, read-added, skipped)
			}
			return err
		}),
	}
	c.styleFlag(command, true)
	return command
}
