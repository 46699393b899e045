package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/idiolect/idiolect/internal/app"
	"github.com/idiolect/idiolect/internal/text/corpus"
)

func (c *cli) synthesize() *cobra.Command {
	var plain string
	command := &cobra.Command{
		Use:     "synthesize --style S [--plain FILE]",
		Short:   "Have the teacher write new sentences in the style, up to synthesize.target, or put your plain ones into it, and wait for their pairs",
		Example: "  idiolect synthesize --style bard --set synthesize.target=5000\n  idiolect synthesize --style bard --plain help-pages.txt",
		Args:    cobra.MatchAll(cobra.NoArgs, notEmpty("plain", "name a file of plain sentences")),
		RunE: c.connected(func(ctx context.Context, a *app.App, _ []string) error {
			if plain != "" {
				return c.forwardPairs(ctx, a, plain)
			}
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
	c.readingFlags(command)
	command.Flags().StringVar(&plain, "plain", "", "a `file` of plain sentences on your own subjects, of which an endpoint makes forward pairs")
	return command
}

func (c *cli) forwardPairs(ctx context.Context, a *app.App, file string) error {
	rows, err := c.readCorpus(ctx, []string{file}, corpus.Cases)
	if err != nil {
		return err
	}
	made, err := a.Forward.Own(ctx, c.style, rows)
	if err != nil {
		return err
	}
	if printVerdicts(made.Verdicts); made.Passed > 0 {
		say("The style's next job learns them: `idiolect train --style %s` starts one.", c.style)
	}
	return made.Stopped
}
