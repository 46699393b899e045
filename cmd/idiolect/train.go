package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/idiolect/idiolect/internal/app"
)

func (c *cli) train() *cobra.Command {
	command := &cobra.Command{
		Use:     "train --style S",
		Short:   "Train now on the pairs there are, wait, and print the new checkpoint's id",
		Example: "  idiolect train --style bard --set train.epochs=3",
		Args:    cobra.NoArgs,
		RunE: c.connected(func(ctx context.Context, a *app.App, _ []string) error {
			checkpoint, err := a.Train(ctx, c.style, true)
			if err == nil {
				_, err = fmt.Println(checkpoint.ID)
			}
			return err
		}),
	}
	c.styleFlag(command, true)
	return command
}
