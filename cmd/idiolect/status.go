package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/idiolect/idiolect/internal/app"
	"github.com/idiolect/idiolect/internal/state/topics"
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

func (c *cli) budget() *cobra.Command {
	var tokens int64
	var cost float64
	command := &cobra.Command{
		Use:     "budget --style S [--tokens N] [--cost X]",
		Short:   "Show or set what a style may spend on the teacher in all; a larger budget releases its parked sentences",
		Example: "  idiolect budget --style bard --cost 25",
		Args: cobra.MatchAll(cobra.NoArgs, func(*cobra.Command, []string) error {
			if tokens < 0 || cost < 0 || math.IsNaN(cost) || math.IsInf(cost, 0) {
				return errors.New("a budget must be a positive number, or 0 for no limit")
			}
			return nil
		}),
	}
	command.RunE = c.connected(func(ctx context.Context, a *app.App, _ []string) error {
		newTokens, newCost := ifGiven(command, "tokens", tokens), ifGiven(command, "cost", cost)
		if newTokens != nil || newCost != nil {
			if err := a.Styles.SetBudget(ctx, c.style, newTokens, newCost); err != nil {
				return err
			}
		}
		s, err := a.Status.Of(ctx, c.style)
		if err != nil {
			return err
		}
		return printTable([][]any{{"", "SPENT", "BUDGET"}, {"tokens", s.Tokens, orNone(s.BudgetTokens)}, {"cost", money(s.Cost), orNone(s.BudgetCost)}})
	})
	c.styleFlag(command, true)
	command.Flags().Int64Var(&tokens, "tokens", 0, "prompt and completion tokens together; 0 is no limit")
	command.Flags().Float64Var(&cost, "cost", 0, "money, at llm.input_price and llm.output_price; 0 is no limit")
	return command
}

func ifGiven[T any](command *cobra.Command, flag string, value T) *T {
	if !command.Flags().Changed(flag) {
		return nil
	}
	return &value
}

func orNone[T int64 | float64](limit T) any {
	if limit == 0 {
		return "none"
	}
	return limit
}

func (c *cli) tail() *cobra.Command {
	var follow bool
	var names []string
	for _, entry := range topics.All {
		names = append(names, entry.Name)
	}
	command := &cobra.Command{
		Use:       "tail TOPIC",
		Short:     "Print a topic's events as JSON Lines",
		Long:      "Print a topic's events as JSON Lines. The topics are " + strings.Join(names, ", ") + ".",
		Example:   "  idiolect tail transfer.results --follow",
		ValidArgs: names,
		Args:      kindThen(0),
		RunE: c.connected(func(ctx context.Context, a *app.App, args []string) error {
			return topics.All[slices.Index(names, args[0])].Tail(ctx, a.Kafka, follow, jsonLines(os.Stdout))
		}),
	}
	command.Flags().BoolVarP(&follow, "follow", "f", false, "go on printing new events until stopped")
	return command
}
