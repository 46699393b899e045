package main

import (
	"fmt"

	"github.com/spf13/cobra"
)

func (c *cli) styleFlag(command *cobra.Command, required bool) {
	command.Flags().StringVar(&c.style, "style", "", "the style's `name`")
	_ = command.RegisterFlagCompletionFunc("style", c.completeStyles)
	if required {
		_ = command.MarkFlagRequired("style")
	}
}

func modelFlag(command *cobra.Command, folder *string) {
	command.Flags().StringVar(folder, "model", "", "serve the `folder` that export model --format onnx wrote, with no home")
	_ = command.MarkFlagDirname("model")
}

func searchFlags(command *cobra.Command, beams, candidates *int, strength *float64, verify *bool) {
	command.Flags().Float64Var(strength, "strength", 0.5, "from 0, closest to the text, to 1, most changed")
	command.Flags().BoolVar(verify, "verify", false, "fail if no NLI model checks the rewrites; by default one does, where the language has any")
	command.Flags().IntVar(beams, "beams", 0, "the width of the search; 1 is greedy (default: the checkpoint's)")
	command.Flags().IntVar(candidates, "candidates", 0, "the rewrites to rerank by style and meaning; 1 is no reranking (default: the checkpoint's)")
}

// kindThen accepts one of the command's ValidArgs, followed by n more arguments.
func kindThen(n int) cobra.PositionalArgs {
	return cobra.MatchAll(cobra.ExactArgs(1+n), func(command *cobra.Command, args []string) error {
		if cobra.OnlyValidArgs(command, args[:1]) != nil {
			return fmt.Errorf("%q is not one of %v", args[0], command.ValidArgs)
		}
		return nil
	})
}

// notEmpty refuses a flag that is given without a value, as from a variable that is not set.
func notEmpty(flag, remedy string) cobra.PositionalArgs {
	return func(command *cobra.Command, _ []string) error {
		if f := command.Flag(flag); f.Changed && f.Value.String() == "" {
			return fmt.Errorf("--%s is empty: %s", flag, remedy)
		}
		return nil
	}
}
