package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/idiolect/idiolect/internal/app"
	"github.com/idiolect/idiolect/internal/text/corpus"
	"github.com/idiolect/idiolect/schemas"
)

func (c *cli) importCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "import pairs|corrections|demos|reference FILE --style S",
		Short: "Add training pairs, grammar corrections, demonstrations, or a neutral corpus to match against",
		Long: "Add training pairs, grammar corrections or demonstrations, from a file with the columns neutral and stylized.\n" +
			"A reference is a corpus of neutral sentences. From then on the style's sentences are matched against it, and no teacher rewrites them.",
		Example:   "  idiolect import pairs examples/pirate/pairs.tsv --style pirate\n  idiolect import corrections fixes.csv --column noisy,corrected --style formal",
		ValidArgs: []string{"pairs", "corrections", "demos", "reference"},
		Args:      kindThen(1),
		RunE: c.connected(func(ctx context.Context, a *app.App, args []string) error {
			origin := map[string]string{"pairs": schemas.OriginImported, "corrections": schemas.OriginCorrection}[args[0]]
			kind, publish := corpus.Pairs, func(ctx context.Context, style string, rows []corpus.Row) (int, error) {
				return a.Pairs.Import(ctx, style, origin, rows)
			}
			noun := args[0]
			switch noun {
			case "demos":
				kind, publish = corpus.Demonstrations, a.Pairs.ImportDemonstrations
			case "reference":
				kind, publish, noun = corpus.Cases, a.Pairs.ImportReference, "sentences"
			}
			rows, t, err := c.readAll(ctx, args[1:], kind)
			if err != nil {
				return err
			}
			added, err := publish(ctx, c.style, rows)
			if err == nil {
				say("Read %d %s: %d new or changed, %d unchanged or repeating an earlier row's sentence. %s",
					t.used, noun, added, t.used-added, t.passedOver())
			}
			return err
		}),
	}
	c.styleFlag(command, true)
	c.readingFlags(command)
	return command
}
