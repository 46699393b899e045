package main

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/idiolect/idiolect/internal/app"
	"github.com/idiolect/idiolect/internal/state/topics"
)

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
