package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/idiolect/idiolect/internal/app"
	"github.com/idiolect/idiolect/internal/forget"
	"github.com/idiolect/idiolect/schemas"
)

func (c *cli) forget() *cobra.Command {
	var source string
	var erasing, dry bool
	command := &cobra.Command{
		Use:     "forget --style S [--source FILE] [--erase] [--dry-run]",
		Short:   "Withdraw the models that learnt from a file or a style, retract its text, and retrain from the base",
		Example: "  idiolect forget --style bard --source forgery.txt\n  idiolect forget --style bard --source synthesis\n  idiolect forget --style me --erase",
		Args:    cobra.MatchAll(cobra.NoArgs, notEmpty("source", "name a file, or leave the flag out to forget the whole style")),
		RunE: c.run(func(ctx context.Context, _ []string) error {
			if erasing && !dry {
				err := app.Erase(ctx, c.home, c.settings, os.Stderr, c.style, source, sayForgotten, sayErased)
				if done, before := errors.AsType[forget.Done](err); before {
					say("Nothing is left to erase: %v.", done)
				} else if err != nil {
					return err
				}
			}
			return c.withApp(ctx, func(a *app.App) error {
				if dry {
					return c.preview(ctx, a, source, erasing)
				} else if !erasing {
					done, err := a.Forget.Forget(ctx, c.style, source)
					if err != nil {
						return err
					}
					sayForgotten(done)
					say("Their text stays in Kafka's topics, and earlier checkpoints in their store: --erase takes those out.")
				}
				return c.retrain(ctx, a)
			})
		}),
	}
	command.Flags().BoolVar(&dry, "dry-run", false, "only show what would go")
	command.Flags().BoolVar(&erasing, "erase", false, "also take the text, its rewrites and the checkpoints that learnt from it out of every topic and store; all workers must be stopped")
	c.styleFlag(command, true)
	command.Flags().StringVar(&source, "source", "", "the `file` that was ingested or imported, by its name or path, or synthesis, or corrections (default: the whole style)")
	return command
}

func (c *cli) preview(ctx context.Context, a *app.App, source string, erasing bool) error {
	o, err := a.Forget.Preview(ctx, c.style, source)
	if err != nil {
		return err
	}
	list := func(ids []string) string { return cmp.Or(strings.Join(ids, " "), "none") }
	fmt.Printf("Would forget %d sentences, %d pairs and %d demonstrations of %s.\n", o.Sentences, o.Pairs, o.Demonstrations, cmp.Or(o.Source, "style "+c.style))
	fmt.Printf("Checkpoints that would never be used again: %s\nOf those, in use now: %s\n", list(o.Checkpoints), list(o.Withdrawn))
	if erasing {
		fmt.Printf("Would erase that text with its rewrites, those checkpoints, and all the requests and results of style %s.\n", c.style)
	}
	return nil
}

func (c *cli) retrain(ctx context.Context, a *app.App) error {
	if err := a.Forget.Retrain(ctx, c.style); err != nil {
		return err
	}
	served, err := a.Catalog.Serving(ctx, c.style, schemas.KindGenerator)
	if err == nil && served.ID == "" {
		say("Style %s has no model.", c.style)
	} else if err == nil {
		say("Serving %s, which has not learnt from them.", served.ID)
	}
	return err
}

func sayForgotten(done forget.Outcome) {
	if len(done.Withdrawn) > 0 {
		say("Withdrew %s.", strings.Join(done.Withdrawn, " and "))
	}
	say("Forgot %d sentences, %d pairs and %d demonstrations.", done.Sentences, done.Pairs, done.Demonstrations)
}

func sayErased(r forget.Report) {
	say("Erased %d sentences and rewrites of %s, all its requests and results, and %d checkpoints. %s", r.Texts, r.Style, len(r.Checkpoints), strings.Join(r.Checkpoints, " "))
	say("Looked for each of those texts, whole and as it was stored, and found none in:\n  %d records of %d topics, each decoded\n  %d points of the style in %d vector collections\n  %d folders of the checkpoint store",
		r.Records, r.Topics, r.Points, r.Collections, r.Folders)
	say("Deleted this home's index and caches. Other workers delete theirs when they start. Your own files, exports and backups were not touched.")
	if r.Shared > 0 {
		say("Kept %d that the style also has from other sources.", r.Shared)
	}
	if r.Others > 0 {
		say("Kept %d records of other styles that hold some of the same text: erase those styles' sources too.", r.Others)
	}
}
