package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/idiolect/idiolect/internal/app"
	"github.com/idiolect/idiolect/internal/pipeline"
)

func (c *cli) dlq() *cobra.Command {
	command := &cobra.Command{
		Use:       "dlq list|replay|discard [ID...]",
		Short:     "List the dead letters as JSON Lines, send their records through again, or give them up",
		Example:   "  idiolect dlq list --style bard | jq '{id, cause, record}'\n  idiolect dlq replay\n  idiolect dlq discard embed/sentences/2/418",
		ValidArgs: []string{"list", "replay", "discard"},
		Args: func(command *cobra.Command, args []string) error {
			if slices.Equal(args, []string{"discard"}) {
				return errors.New("name the letters to discard: `idiolect dlq list` gives each one's id")
			}
			return kindThen(max(0, len(args)-1))(command, args)
		},
		RunE: c.connected(func(ctx context.Context, a *app.App, args []string) error {
			letters, err := c.letters(ctx, a, args[1:])
			if err != nil {
				return err
			}
			switch args[0] {
			case "list":
				return printJSON(letters...)
			case "replay":
				return replayLetters(ctx, a, letters)
			}
			for _, letter := range letters {
				if err := a.Pipeline.Discard(ctx, letter); err != nil {
					return err
				}
			}
			say("Discarded %d letters.", len(letters))
			return nil
		}),
	}
	c.styleFlag(command, false)
	return command
}

// letters returns those of the style, or with any ids, only those.
func (c *cli) letters(ctx context.Context, a *app.App, ids []string) ([]pipeline.Letter, error) {
	letters, err := a.Pipeline.DeadLetters(ctx)
	letters = slices.DeleteFunc(letters, func(l pipeline.Letter) bool {
		return c.style != "" && l.Style != c.style || len(ids) > 0 && !slices.Contains(ids, l.ID)
	})
	for _, id := range ids {
		if err == nil && !slices.ContainsFunc(letters, func(l pipeline.Letter) bool { return l.ID == id }) {
			err = fmt.Errorf("there is no dead letter %q: `idiolect dlq list` gives each one's id", id)
		}
	}
	return letters, err
}

func replayLetters(ctx context.Context, a *app.App, letters []pipeline.Letter) error {
	replayed, failed := 0, 0
	for _, letter := range letters {
		if letter.Truncated {
			say("%s: too large to replay", letter.ID)
		} else if err := a.Pipeline.Replay(ctx, letter); ctx.Err() != nil {
			return err
		} else if err != nil {
			say("%s: %v", letter.ID, err)
			failed++
		} else {
			replayed++
		}
	}
	if say("Sent %d records again. `idiolect up` processes them.", replayed); failed > 0 {
		return fmt.Errorf("%d records failed again, and keep their letters", failed)
	}
	return nil
}
