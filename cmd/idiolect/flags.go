package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/idiolect/idiolect/internal/app"
	"github.com/idiolect/idiolect/internal/config"
)

// completionTimeout is how long a shell waits for the names of the styles.
const completionTimeout = 3 * time.Second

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

func offer(command *cobra.Command, flag string, values ...string) {
	_ = command.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
}

func completeSettings(*cobra.Command, []string, string) (keys []string, _ cobra.ShellCompDirective) {
	for _, setting := range config.Settings() {
		keys = append(keys, cobra.CompletionWithDesc(setting.Key+"=", setting.Doc))
	}
	return keys, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
}

// completeStyles offers nothing where something is wrong, and makes no home.
func (c *cli) completeStyles(command *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
	const directive = cobra.ShellCompDirectiveNoFileComp
	if err := c.load(); err != nil {
		return nil, directive
	} else if _, err := os.Stat(c.home); err != nil {
		return nil, directive
	}
	ctx, cancel := context.WithTimeout(command.Context(), completionTimeout)
	defer cancel()
	a, err := app.Open(ctx, c.home, c.settings, io.Discard)
	if err != nil {
		return nil, directive
	}
	defer func() { _ = a.Close() }()
	names, _ := a.Styles.Names(ctx)
	return names, directive
}
