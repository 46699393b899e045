package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/idiolect/idiolect/internal/app"
	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/pairs"
	"github.com/idiolect/idiolect/internal/teacher/llm"
	"github.com/idiolect/idiolect/internal/text/corpus"
	"github.com/idiolect/idiolect/internal/text/language"
)

const (
	followInterval = time.Second
	languageSample = 1000 // sentences
)

func (c *cli) ingest() *cobra.Command {
	var wait, dryRun, follow bool
	command := &cobra.Command{
		Use:   "ingest FILE... --style S",
		Short: "Enqueue an author's sentences from files, folders or standard input (-)",
		Example: "  idiolect ingest books/ --style bard --dry-run\n  idiolect ingest posts.csv --column body --style bard --wait\n" +
			"  idiolect ingest chat.zip --speaker Keeper --style me\n  idiolect ingest inbox/ --style bard --follow",
		Args: cobra.MatchAll(cobra.MinimumNArgs(1), func(_ *cobra.Command, args []string) error {
			if follow && slices.Contains(args, "-") {
				return errors.New("--follow needs a file or a folder: have the program write to one")
			}
			return nil
		}),
		RunE: c.run(func(ctx context.Context, files []string) error {
			if dryRun {
				return c.printSentences(ctx, files)
			}
			return c.withApp(ctx, func(a *app.App) error {
				if follow {
					return c.followFiles(ctx, a, files)
				}
				return c.ingestFiles(ctx, a, files, wait)
			})
		}),
	}
	c.sentenceFlags(command)
	command.Flags().BoolVar(&wait, "wait", false, "return when none of the style's sentences is pending")
	command.Flags().BoolVar(&dryRun, "dry-run", false, "print the sentences, estimate their tokens and cost, and store nothing")
	command.Flags().BoolVarP(&follow, "follow", "f", false, "go on reading what is added to the files and folders, until stopped")
	command.MarkFlagsMutuallyExclusive("follow", "wait")
	command.MarkFlagsMutuallyExclusive("follow", "dry-run")
	return command
}

func (c *cli) printSentences(ctx context.Context, files []string) error {
	out := bufio.NewWriterSize(os.Stdout, 64<<10)
	var sample []string
	var bytes int64
	t, err := c.readRows(ctx, files, corpus.Sentences, func(row corpus.Row) error {
		if bytes += int64(len(row.Stylized)); len(sample) < languageSample {
			sample = append(sample, row.Stylized)
		}
		if c.cast.Apart {
			_, _ = out.WriteString(cmp.Or(row.Style, c.style) + "\t")
		}
		_, _ = out.WriteString(row.Stylized)
		return out.WriteByte('\n') // which reports any failed write
	})
	if err = cmp.Or(err, out.Flush()); t.used == 0 {
		return err
	}
	s := c.settings
	prompt, completion := llm.Forecast(cmp.Or(s.StyleLanguage, language.Detect(sample)), int64(t.used), bytes, s.LLMDemonstrations, s.LLMPack)
	cost := "For their cost, set llm.input_price and llm.output_price."
	if s.LLMInputPrice+s.LLMOutputPrice > 0 {
		cost = "The estimated cost is " + money((float64(prompt)*s.LLMInputPrice+float64(completion)*s.LLMOutputPrice)/1e6) + "."
	}
	say("Read %d sentences. %s\nIf all are new, they take an estimated %d tokens (%d prompt, %d completion), before second tries and reasoning. %s",
		t.used, t.passedOver(), prompt+completion, prompt, completion, cost)
	return err
}

// intakes enqueues each row in its style.
type intakes struct {
	open    func(style string) *pairs.Intake
	style   string   // for the rows that name none
	styles  []string // in the order of their first rows
	of      map[string]*pairs.Intake
	nobodys int // rows that have no style
}

func (c *cli) intakes(ctx context.Context, a *app.App) *intakes {
	return &intakes{open: func(style string) *pairs.Intake { return a.Pairs.Intake(ctx, style) }, style: c.style, of: map[string]*pairs.Intake{}}
}

func (i *intakes) add(row corpus.Row) error {
	style := cmp.Or(row.Style, i.style)
	if style == "" {
		i.nobodys++
		return nil
	} else if i.of[style] == nil {
		i.styles, i.of[style] = append(i.styles, style), i.open(style)
	}
	return i.of[style].Add(row)
}

func (i *intakes) flush() (added int, err error) {
	for _, style := range i.styles {
		err = cmp.Or(err, i.of[style].Flush())
		added += i.of[style].Added
	}
	return added, err
}

func (c *cli) ingestFiles(ctx context.Context, a *app.App, files []string, wait bool) error {
	intakes := c.intakes(ctx, a)
	t, err := c.readRows(ctx, files, corpus.Sentences, intakes.add)
	added, failure := intakes.flush()
	if t.used -= intakes.nobodys; t.used > 0 {
		sayIngested(t, added)
	}
	for i := 0; c.cast.Apart && i < len(intakes.styles); i++ {
		say("  %s: %d new", intakes.styles[i], intakes.of[intakes.styles[i]].Added)
	}
	sayLeftOut(intakes.nobodys)
	err = cmp.Or(failure, err)
	for i := 0; wait && err == nil && i < len(intakes.styles); i++ {
		_, err = a.Pipeline.Drain(ctx, intakes.styles[i])
	}
	return err
}

func sayLeftOut(nobodys int) {
	if nobodys > 0 {
		say("Left out %d sentences that have no speaker: --style takes those.", nobodys)
	}
}

func sayIngested(t *tally, added int) {
	say("Read %d sentences: %d new, %d repeated or already ingested. %s", t.used, added, t.used-added, t.passedOver())
}

// followFiles reports a file that cannot be read, and tries it again when it changes.
func (c *cli) followFiles(ctx context.Context, a *app.App, paths []string) error {
	if _, _, err := corpus.Files(paths); err != nil {
		return err
	}
	follower := corpus.Follower{Options: c.reading, Kind: corpus.Sentences}
	say("Following until stopped. `idiolect up` processes the sentences.")
	for first := true; ctx.Err() == nil; first = false {
		intakes := c.intakes(ctx, a)
		c.cast.Give(paths)
		t := c.tally(&c.cast, intakes.add)
		var refusals []error
		for _, path := range paths {
			files, _, _ := corpus.Files([]string{path}) // it may be in the middle of a rotation
			for _, file := range files {
				refusals = append(refusals, follower.Poll(file, t.sift(ctx)))
			}
		}
		refusal := errors.Join(append(refusals, t.flush())...)
		added, failure := intakes.flush()
		if ctx.Err() != nil {
			return nil
		} else if failure != nil {
			return failure
		} else if refusal != nil {
			say("%v", refusal)
		}
		if t.used -= intakes.nobodys; first || added+t.skipped > 0 {
			sayIngested(t, added)
		}
		sayLeftOut(intakes.nobodys)
		fault.Sleep(ctx, followInterval)
	}
	return nil
}
