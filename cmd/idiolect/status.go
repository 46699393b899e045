package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/idiolect/idiolect/internal/app"
)

func (c *cli) status() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "status",
		Short: "Show what has become of each style's sentences, and its checkpoint",
		Args:  cobra.NoArgs,
		RunE: c.connected(func(ctx context.Context, a *app.App, _ []string) error {
			status, err := a.Status(ctx)
			if err != nil {
				return err
			}
			if asJSON {
				return jsonLines().Encode(status)
			}
			rows := [][]any{{"STYLE", "SENTENCES", "PENDING", "PAIRED", "REJECTED", "DEAD", "PAIRS", "CHECKPOINT", "TRAINING"}}
			none := new("-")
			for _, name := range slices.Sorted(maps.Keys(status.Styles)) {
				s := status.Styles[name]
				rows = append(rows, []any{name, s.Sentences, s.Pending, s.Paired, s.Rejected, s.Dead, s.Pairs, *cmp.Or(s.Checkpoint, none), *cmp.Or(s.Training, none)})
			}
			if status.Undecodable > 0 {
				say("%d dead records belong to no sentence: see `idiolect dlq list`.", status.Undecodable)
			}
			return printTable(rows)
		}),
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}

func printTable(rows [][]any) error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = oneCell.Replace(fmt.Sprint(cell))
		}
		_, _ = fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	return table.Flush()
}
