package main

import (
	"context"
	"errors"
	"math"

	"github.com/spf13/cobra"

	"github.com/idiolect/idiolect/internal/app"
)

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
