package main

import (
	"cmp"
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/idiolect/idiolect/internal/app"
	"github.com/idiolect/idiolect/schemas"
)

func (c *cli) checkpoints() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:       "checkpoints list",
		Short:     "List checkpoints, and jobs that failed",
		ValidArgs: []string{"list"},
		Args:      cobra.MatchAll(cobra.MaximumNArgs(1), cobra.OnlyValidArgs),
		RunE: c.connected(func(ctx context.Context, a *app.App, _ []string) error {
			all, err := a.State.Jobs.Checkpoints(ctx)
			if err != nil {
				return err
			}
			all = slices.DeleteFunc(all, func(k schemas.Checkpoint) bool { return c.style != "" && k.Model != c.style })
			if asJSON {
				return printJSON(all)
			}
			rows := [][]any{{"JOB", "KIND", "STATUS", "CHECKPOINT", "PAIRS", "BASE", "REASON"}}
			for _, k := range all {
				rows = append(rows, []any{k.Job, k.Kind, k.Status, cmp.Or(k.ID, "-"), k.Pairs, cmp.Or(k.Base, "-"), k.Reason})
			}
			return printTable(rows)
		}),
	}
	c.styleFlag(command, false)
	command.Flags().BoolVar(&asJSON, "json", false, "print each checkpoint's whole lineage as JSON Lines")
	return command
}
