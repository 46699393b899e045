package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/idiolect/idiolect/internal/app"
	"github.com/idiolect/idiolect/internal/state/dataset"
	"github.com/idiolect/idiolect/schemas"
)

func (c *cli) correct() *cobra.Command {
	var withdraw bool
	var d documents
	like := schemas.TransferRequest{Strength: new(float64)}
	command := &cobra.Command{
		Use:   "correct --style S [INPUT OUTPUT]",
		Short: "Say what a sentence should have become, or take your edits of a restyled document: that is served from now on, and the next checkpoint learns it",
		Example: "  idiolect correct --style bard \"Where are you going?\" \"Whither goest thou?\"\n" +
			"  idiolect correct --style bard --input guide.md --output bard.md\n  idiolect correct --style bard --withdraw \"Where are you going?\"",
		Args: func(command *cobra.Command, args []string) error {
			if err := d.check(command, args); err != nil {
				return err
			} else if c.style+d.StyleColumn == "" {
				return errors.New("name the style with --style")
			} else if d.input == "-" || d.input != "" && (d.output == "" || sameFile(d.input, d.output)) {
				return errors.New("name the plain document with --input, and the restyled one that you have edited with --output")
			} else if d.input != "" {
				return nil
			} else if withdraw {
				return cobra.ExactArgs(1)(command, args)
			} else if len(args) == 2 && strings.TrimSpace(args[1]) == "" {
				return errors.New("the output is empty: give one, or take a correction back with --withdraw")
			}
			return cobra.ExactArgs(2)(command, args)
		},
		RunE: c.connected(func(ctx context.Context, a *app.App, args []string) error {
			if like.Style = c.style; d.input != "" {
				return d.takeEdits(ctx, a, like)
			}
			correction := schemas.Correction{Style: c.style, Input: args[0], Output: strings.Join(args[1:], "")}
			if err := dataset.CheckCorrection(correction); err != nil {
				return err
			}
			if _, err := a.Catalog.Generator(ctx, c.style, ""); err != nil {
				return err
			}
			standing, err := a.Server.Correction(ctx, c.style, correction.Input)
			if err == nil && withdraw && standing == "" {
				return fmt.Errorf("style %s has no correction of that input: `idiolect tail corrections` lists them", c.style)
			} else if err == nil {
				err = a.Pairs.Correct(ctx, correction)
			}
			if err == nil && withdraw {
				say("Withdrawn. The next checkpoint will not have learnt it.")
			} else if err == nil {
				say("That is served from now on, and the next checkpoint learns it.")
			}
			return err
		}),
	}
	c.styleFlag(command, false)
	d.flags(command, "the `path` of the plain document or folder", "the `path` of the restyled one, with your edits")
	command.Flags().Float64Var(like.Strength, "strength", 0.5, "the one that it was restyled with")
	command.Flags().BoolVar(&withdraw, "withdraw", false, "take back the correction of INPUT")
	command.MarkFlagsMutuallyExclusive("input", "withdraw")
	return command
}
