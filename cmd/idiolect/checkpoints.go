package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/idiolect/idiolect/internal/app"
	"github.com/idiolect/idiolect/internal/groups"
	"github.com/idiolect/idiolect/schemas"
)

func (c *cli) checkpoints() *cobra.Command {
	command, list := c.listCheckpoints(), c.listCheckpoints()
	command.Use, command.Short = "checkpoints", "List checkpoints, promote one, or roll back"
	promote := &cobra.Command{
		Use:   "promote ID",
		Short: "Serve a checkpoint, whatever its verdict was",
		Args:  cobra.ExactArgs(1),
		RunE: c.connected(func(ctx context.Context, a *app.App, args []string) error {
			return printID(a.Promote(ctx, c.style, args[0]))
		}),
	}
	rollback := &cobra.Command{
		Use:   "rollback --style S",
		Short: "Serve the generator that was served before this one",
		Args:  cobra.NoArgs,
		RunE:  c.connected(func(ctx context.Context, a *app.App, _ []string) error { return printID(a.RollBack(ctx, c.style)) }),
	}
	c.styleFlag(promote, false)
	c.styleFlag(rollback, true)
	command.AddCommand(list, promote, rollback)
	return command
}

func printID(checkpoint schemas.Checkpoint, err error) error {
	if err == nil {
		_, err = fmt.Println(checkpoint.ID)
	}
	return err
}

func (c *cli) listCheckpoints() *cobra.Command {
	type listed struct {
		schemas.Checkpoint
		Served bool `json:"served"`
	}
	var asJSON bool
	command := &cobra.Command{
		Use:   "list",
		Short: "List checkpoints with their verdicts, and jobs that failed",
		Args:  cobra.NoArgs,
		RunE: c.connected(func(ctx context.Context, a *app.App, _ []string) error {
			all, err := a.State.Jobs.Checkpoints(ctx)
			if err != nil {
				return err
			}
			var items []listed
			rows := [][]any{{"JOB", "KIND", "STYLES", "STATUS", "CHECKPOINT", "IN USE", "PAIRS", "SCORE", "BASE", "REASON"}}
			for _, k := range slices.DeleteFunc(all, func(k schemas.Checkpoint) bool { return c.style != "" && !groups.Has(k, c.style) }) {
				history := a.State.Jobs.Promoted(k.Model, k.Kind)
				item, use, score := listed{k, len(history) > 0 && history[len(history)-1].ID == k.ID}, "-", "-"
				if item.Served {
					use = "yes"
				}
				for _, name := range []string{"joint", "accuracy"} {
					if value, ok := k.Scores[name]; ok {
						score = fmt.Sprintf("%s %.3f", name, value)
					}
				}
				items, rows = append(items, item), append(rows, []any{k.Job, k.Kind, strings.Join(groups.Of(k), ","), k.Status, cmp.Or(k.ID, "-"), use, k.Pairs, score, cmp.Or(k.Base, "-"), k.Reason})
			}
			if asJSON {
				return printJSON(items)
			}
			return printTable(rows)
		}),
	}
	c.styleFlag(command, false)
	command.Flags().BoolVar(&asJSON, "json", false, "print each checkpoint's whole lineage as JSON Lines")
	return command
}
