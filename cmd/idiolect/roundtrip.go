package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/idiolect/idiolect/internal/app"
	"github.com/idiolect/idiolect/internal/pairs"
	"github.com/idiolect/idiolect/internal/text/corpus"
)

func (c *cli) roundTrip() *cobra.Command {
	var route pairs.Route
	var glossary string
	var forward bool
	command := &cobra.Command{
		Use:     "roundtrip FILE... --style S --pivot TAG",
		Short:   "Make pairs by having the teacher translate each sentence to another language and back",
		Example: "  idiolect roundtrip knights.txt --style knight --pivot zh --glossary names.txt",
		Args:    cobra.MinimumNArgs(1),
		RunE: c.connected(func(ctx context.Context, a *app.App, files []string) error {
			if glossary != "" {
				err := corpus.Options{Layout: corpus.LayoutLines}.Read(glossary, corpus.Sentences, func(term corpus.Row) error {
					if route.Glossary = append(route.Glossary, term.Stylized); term.Problem != nil {
						return fmt.Errorf("%s: %w", term.Place, term.Problem)
					}
					return nil
				})
				if err != nil {
					return err
				}
			}
			kind := corpus.Sentences
			if forward {
				kind = corpus.Cases
			}
			rows, err := c.readCorpus(ctx, files, kind)
			if err != nil {
				return err
			}
			verdicts, err := a.Sources.RoundTrip(ctx, c.style, rows, route, forward)
			if err == nil {
				printVerdicts(verdicts)
			}
			return err
		}),
	}
	c.styleFlag(command, true)
	c.readingFlags(command)
	command.Flags().StringVar(&route.Pivot, "pivot", "", "the language to go through, as a `tag` such as fr or zh")
	command.Flags().StringVar(&glossary, "glossary", "", "a `file` of terms that must come back unchanged, one a line")
	command.Flags().BoolVar(&forward, "forward", false, "the sentences are the neutral sides, and what comes back is the style, as for a formal one")
	_ = command.MarkFlagRequired("pivot")
	return command
}
