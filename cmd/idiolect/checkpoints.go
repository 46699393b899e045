package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/idiolect/idiolect/internal/app"
	"github.com/idiolect/idiolect/internal/state/groups"
	"github.com/idiolect/idiolect/schemas"
)

func (c *cli) checkpoints() *cobra.Command {
	command, list := c.listCheckpoints(), c.listCheckpoints()
	command.Use, command.Short = "checkpoints", "List checkpoints, promote one, roll back, pin or prune"
	promote := &cobra.Command{
		Use:     "promote ID",
		Short:   "Serve a checkpoint, whatever its verdict was",
		Example: "  idiolect checkpoints promote bard-0007-5f2c81aa",
		Args:    cobra.ExactArgs(1),
		RunE: c.connected(func(ctx context.Context, a *app.App, args []string) error {
			return printID(a.Catalog.Promote(ctx, c.style, args[0]))
		}),
	}
	rollback := &cobra.Command{
		Use:     "rollback --style S",
		Short:   "Serve the generator that was served before this one",
		Example: "  idiolect checkpoints rollback --style bard",
		Args:    cobra.NoArgs,
		RunE: c.connected(func(ctx context.Context, a *app.App, _ []string) error {
			return printID(a.Catalog.RollBack(ctx, c.style))
		}),
	}
	c.styleFlag(promote, false)
	c.styleFlag(rollback, true)
	command.AddCommand(list, promote, rollback, c.pin(), c.prune())
	return command
}

func printID(checkpoint schemas.Checkpoint, err error) error {
	if err == nil {
		_, err = fmt.Println(checkpoint.ID)
	}
	return err
}

func (c *cli) listCheckpoints() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:     "list",
		Short:   "List checkpoints with their verdicts, and jobs that failed",
		Example: "  idiolect checkpoints list --style bard",
		Args:    cobra.NoArgs,
		RunE: c.connected(func(ctx context.Context, a *app.App, _ []string) error {
			all, err := a.Catalog.List(ctx, c.style)
			if err != nil {
				return err
			} else if asJSON {
				return printJSON(all...)
			}
			rows := [][]any{{"JOB", "KIND", "STYLES", "STATUS", "CHECKPOINT", "IN USE", "PAIRS", "SCORE", "BASE", "REASON"}}
			for _, k := range all {
				use, score := "-", "-"
				if k.Served {
					use = "yes"
				} else if k.Pinned {
					use = "pinned"
				} else if k.ID != "" && len(k.Files) == 0 {
					use = "deleted"
				}
				for _, name := range []string{"joint", "success", "accuracy"} { // the last one that it has is what it was judged by
					if value, ok := k.Scores[name]; ok {
						score = fmt.Sprintf("%s %.3f", name, value)
					}
				}
				rows = append(rows, []any{k.Job, k.Kind, strings.Join(groups.Of(k.Checkpoint), ","), k.Status, cmp.Or(k.ID, "-"), use, k.Pairs, score, cmp.Or(k.Base, "-"), k.Reason})
			}
			return printTable(rows)
		}),
	}
	c.styleFlag(command, false)
	command.Flags().BoolVar(&asJSON, "json", false, "print each checkpoint's whole lineage as JSON Lines")
	return command
}
