package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/idiolect/idiolect/internal/app"
)

func (c *cli) synthesize() *cobra.Command {
	command := &cobra.Command{
		Use:     "synthesize --style S",
		Short:   "Have the teacher write new sentences in the style, up to synthesize.target, and wait for their pairs",
		Example: "  idiolect synthesize --style bard --set synthesize.target=5000",
		Args:    cobra.NoArgs,
		RunE: c.connected(func(ctx context.Context, a *app.App, _ []string) error {
			if ready, err := a.Pairs.HasClassifier(ctx, c.style); err != nil {
				return err
			} else if !ready {
				return fmt.Errorf("style %s has no classifier to check new sentences: train it on 100 pairs or more first", c.style)
			}
			end, err := a.Pairs.Synthesize(ctx, c.style)
			if err == nil && end == "" {
				return fmt.Errorf("style %s has no target: give --set synthesize.target=N", c.style)
			} else if err == nil {
				say("The %s.", end)
			}
			return err
		}),
	}
	c.styleFlag(command, true)
	return command
}
