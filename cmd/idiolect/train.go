package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/idiolect/idiolect/internal/app"
	"github.com/idiolect/idiolect/internal/train"
	"github.com/idiolect/idiolect/schemas"
)

func (c *cli) train() *cobra.Command {
	command := &cobra.Command{
		Use:     "train --style S",
		Short:   "Train now on the pairs there are, wait, and print the new checkpoint's id",
		Example: "  idiolect train --style bard --set train.epochs=3",
		Args:    cobra.NoArgs,
		RunE: c.connected(func(ctx context.Context, a *app.App, _ []string) error {
			checkpoint, err := a.Train.Now(ctx, c.style, true)
			if err == nil {
				sayVerdict(checkpoint)
				if warning := train.Warning(checkpoint, c.style); warning != "" && checkpoint.Status != schemas.StatusDeclined {
					say("Warning: %s", warning)
				}
			}
			return printID(checkpoint, err)
		}),
	}
	c.styleFlag(command, true)
	return command
}

func sayVerdict(checkpoint schemas.Checkpoint) {
	if checkpoint.Status == schemas.StatusDeclined {
		say("Declined %s (%s). It is not served; `idiolect checkpoints promote %[1]s` overrules that.", checkpoint.ID, checkpoint.Reason)
	} else if checkpoint.Reason != "" {
		say("Promoted %s (%s).", checkpoint.ID, checkpoint.Reason)
	}
}
