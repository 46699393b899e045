package main

import (
	"context"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/idiolect/idiolect/internal/app"
	"github.com/idiolect/idiolect/internal/config"
)

// completionTimeout is how long a shell waits for the names of the styles.
const completionTimeout = 3 * time.Second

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
