package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/idiolect/idiolect/internal/app"
)

func (c *cli) redo() *cobra.Command {
	var teacher, reason string
	var wait bool
	command := &cobra.Command{
		Use:     "redo --style S [--teacher NAME] [--reason R]",
		Short:   "Send the rejected sentences, or one teacher's, through again; the teacher is paid again",
		Example: "  idiolect redo --style bard --reason cut_off --wait\n  idiolect redo --style bard --teacher small-model --wait --set llm.model=large-model",
		Args:    cobra.NoArgs,
		RunE: c.connected(func(ctx context.Context, a *app.App, _ []string) error {
			if _, err := a.Status.Of(ctx, c.style); err != nil {
				return err
			}
			sent, err := a.Pairs.Redo(ctx, c.style, teacher, reason)
			if err != nil {
				return err
			}
			if say("Sent %d sentences again.", sent); sent == 0 {
				say("`idiolect export rejected` and `export pairs` show the reasons and teachers that there are.")
			}
			if !wait {
				return nil
			}
			_, err = a.Pipeline.Drain(ctx, c.style)
			return err
		}),
	}
	c.styleFlag(command, true)
	command.Flags().StringVar(&teacher, "teacher", "", "all that the teacher of this `name` rewrote, whose pairs and drafts are retracted")
	command.Flags().StringVar(&reason, "reason", "", "only the sentences that were rejected for this `reason`")
	command.Flags().BoolVar(&wait, "wait", false, "return when none of the style's sentences is pending")
	return command
}
