package main

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/idiolect/idiolect/internal/app"
	"github.com/idiolect/idiolect/schemas"
)

func (c *cli) dlq() *cobra.Command {
	command := &cobra.Command{
		Use:       "dlq list|replay",
		Short:     "List the dead letters as JSON Lines, or send their records through again",
		Example:   "  idiolect dlq list --style bard\n  idiolect dlq replay",
		ValidArgs: []string{"list", "replay"},
		Args:      kindThen(0),
		RunE: c.connected(func(ctx context.Context, a *app.App, args []string) error {
			letters, err := a.Pipeline.DeadLetters(ctx)
			if err != nil {
				return err
			}
			letters = slices.DeleteFunc(letters, func(l schemas.DeadLetter) bool { return c.style != "" && l.Style != c.style })
			if args[0] == "list" {
				return printJSON(letters...)
			}
			replayed := 0
			for _, letter := range letters {
				if letter.Truncated {
					say("%s, partition %d, offset %d: too large to replay", letter.Topic, letter.Partition, letter.Offset)
					continue
				}
				if err := a.Pipeline.Replay(ctx, letter); err != nil {
					return err
				}
				replayed++
			}
			say("Sent %d records again. `idiolect up` processes them.", replayed)
			return nil
		}),
	}
	c.styleFlag(command, false)
	return command
}
