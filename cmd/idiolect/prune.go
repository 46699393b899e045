package main

import (
	"context"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/idiolect/idiolect/internal/app"
	"github.com/idiolect/idiolect/internal/model"
)

func (c *cli) pin() *cobra.Command {
	var undo bool
	command := &cobra.Command{
		Use:     "pin ID",
		Short:   "Keep a checkpoint from being pruned",
		Example: "  idiolect checkpoints pin bard-0007-5f2c81aa",
		Args:    cobra.ExactArgs(1),
		RunE:    c.connected(func(ctx context.Context, a *app.App, args []string) error { return a.Catalog.Pin(ctx, args[0], !undo) }),
	}
	command.Flags().BoolVar(&undo, "undo", false, "let it be pruned again")
	return command
}

func (c *cli) prune() *cobra.Command {
	var dryRun bool
	command := &cobra.Command{
		Use:     "prune",
		Short:   "Delete old checkpoints, also those of earlier releases",
		Example: "  idiolect checkpoints prune --dry-run\n  idiolect checkpoints prune --style bard --set checkpoints.keep=0",
		Args:    cobra.NoArgs,
		RunE: c.connected(func(ctx context.Context, a *app.App, _ []string) error {
			pruned, err := a.Catalog.Prune(ctx, model.Pruning{Style: c.style, DryRun: dryRun})
			if err != nil {
				return err
			} else if len(pruned) == 0 {
				say("There is nothing to prune.")
				return nil
			}
			rows, total := [][]any{{"CHECKPOINT", "LOSES", "SIZE"}}, int64(0)
			for _, p := range pruned {
				rows, total = append(rows, []any{p.ID, map[bool]string{true: "everything", false: "training weights"}[p.Whole], humanize.Bytes(uint64(p.Bytes))}), total+p.Bytes
			}
			defer say("%s %s.", map[bool]string{true: "Nothing was deleted. That would free", false: "Freed"}[dryRun], humanize.Bytes(uint64(total)))
			return printTable(rows)
		}),
	}
	c.styleFlag(command, false)
	command.Flags().BoolVar(&dryRun, "dry-run", false, "only list what would go")
	return command
}
