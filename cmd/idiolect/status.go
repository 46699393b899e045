package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/idiolect/idiolect/internal/app"
)

func (c *cli) status() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:     "status",
		Short:   "Show what has become of each style's sentences, its spend and checkpoint, each stage's lag, and any pause",
		Example: "  idiolect status\n  idiolect status --json | jq .styles.bard.pending",
		Args:    cobra.NoArgs,
		RunE: c.connected(func(ctx context.Context, a *app.App, _ []string) error {
			status, err := a.Status.Whole(ctx)
			if err != nil {
				return err
			}
			if asJSON {
				return printJSON(status)
			}
			rows := [][]any{{"STYLE", "SENTENCES", "PENDING", "PAIRED", "REJECTED", "DEAD", "PAIRS", "TOKENS", "COST", "CHECKPOINT", "TRAINING"}}
			none := new("-")
			var pauses, notes []string
			for _, name := range slices.Sorted(maps.Keys(status.Styles)) {
				s := status.Styles[name]
				rows = append(rows, []any{name, s.Sentences, s.Pending, s.Paired, s.Rejected, s.Dead, s.Pairs,
					s.Tokens, money(s.Cost), *cmp.Or(s.Checkpoint, none), *cmp.Or(s.Training, none)})
				if s.Synthesis != nil {
					notes = append(notes, *s.Synthesis)
				}
				if s.Damage != nil {
					notes = append(notes, *s.Damage)
				}
				if s.Paused != nil {
					pauses = append(pauses, *s.Paused)
				}
			}
			if status.Undecodable > 0 {
				say("%d dead records belong to no sentence: see `idiolect dlq list`.", status.Undecodable)
			}
			for _, stage := range slices.Sorted(maps.Keys(status.Paused)) {
				pauses = append(pauses, stage+": "+status.Paused[stage])
			}
			err = printTable(rows)
			var lags []string
			for _, flow := range status.Stages {
				lags = append(lags, fmt.Sprint(flow.Step, " ", flow.Lag))
			}
			say("Lag, in records: %s.", strings.Join(lags, ", "))
			for _, damage := range status.Damaged {
				fmt.Println("Damaged:", damage)
			}
			for _, pause := range pauses {
				fmt.Println("Paused:", pause)
			}
			for _, note := range notes {
				fmt.Printf("The %s.\n", note)
			}
			return err
		}),
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}
