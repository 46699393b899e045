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
	"github.com/idiolect/idiolect/internal/model/portable"
	"github.com/idiolect/idiolect/internal/text/corpus"
	"github.com/idiolect/idiolect/internal/text/document"
	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/processors/serve"
	"github.com/idiolect/idiolect/schemas"
)

const transferBatch = 256

func (c *cli) transfer() *cobra.Command {
	request := schemas.TransferRequest{Strength: new(float64)}
	var folder string
	var unwrap bool
	var d documents
	command := &cobra.Command{
		Use:   "transfer --style S [TEXT]",
		Short: "Restyle the text, each line of standard input, or the prose of documents",
		Example: "  idiolect transfer --style bard \"Where are you going?\"\n  idiolect transfer --style bard --input guide.md --output bard.md\n" +
			"  idiolect transfer --input dialogue.csv --column line --style-column voice\n  idiolect transfer --model bard-model < lines.txt",
		Args: cobra.MatchAll(cobra.MaximumNArgs(1), func(command *cobra.Command, args []string) error {
			if c.style+folder+d.StyleColumn == "" {
				return errors.New("name the style with --style, or an exported model with --model")
			}
			return d.check(command, args)
		}),
		RunE: c.transferring(&folder, d.see, func(ctx context.Context, transfer document.Transfer, args []string) error {
			if request.Style = c.style; len(args) == 1 {
				request.Text = args[0]
			}
			// Without an argument the text is empty, which loads the model or says why not.
			trial := request
			if c.style+folder == "" { // each row names its own
				trial.Format, trial.StyleColumn = "csv", d.StyleColumn
			}
			results, err := transfer(ctx, []schemas.TransferRequest{trial})
			switch {
			case err != nil:
				return err
			case results[0].Error != "":
				return errors.New(results[0].Message)
			case d.input != "":
				return d.restyle(ctx, transfer, request)
			case len(args) == 0:
				return transferLines(ctx, transfer, request, unwrap)
			}
			if _, err := os.Stat(args[0]); err == nil {
				say("That restyled the words %q. For what that file holds, write --input %[1]s.", args[0])
			}
			sayChecked(results[0].Replaced-results[0].Skipped, results[0].Skipped)
			return printResult(1, results[0], request.Scores, "\n")
		}),
	}
	c.styleFlag(command, false)
	modelFlag(command, &folder)
	searchFlags(command, &request.Beams, &request.Candidates, request.Strength, &request.Verify)
	command.Flags().IntVar(&request.Alternatives, "alternatives", 0, "print up to `N` different rewrites: on a line each, or for standard input with tabs between")
	command.Flags().BoolVar(&request.Scores, "scores", false, "print each result as JSON, with its scores for style and meaning")
	command.Flags().BoolVar(&unwrap, "unwrap", false, "join the lines of each hard-wrapped paragraph first, so that its sentences are whole")
	d.flags(command, "a document, a folder of them, or - for one on standard input, by its `path`", "the `path` to write it to, which may be the same (default: standard output)")
	command.Flags().BoolVar(&d.diff, "diff", false, "print each changed sentence as a word diff, and each that stays for want of a true rewrite; without --output, write nothing")
	for _, other := range []string{"alternatives", "scores", "unwrap"} {
		command.MarkFlagsMutuallyExclusive("input", other)
	}
	return command
}

// transferring is run for work that needs only a model: the exported one in a folder, or if that is empty, the home's.
func (c *cli) transferring(
	folder *string, see func(string, []prose.Rewrite), work func(context.Context, document.Transfer, []string) error,
) func(*cobra.Command, []string) error {
	return c.run(func(ctx context.Context, args []string) error {
		if *folder == "" {
			return c.withApp(ctx, func(a *app.App) error {
				return work(ctx, serve.Processor{Generators: a.Server, See: see}.Process, args)
			})
		}
		exported, err := portable.Open(ctx, *folder, c.settings.Models, c.settings.Protect, os.Stderr)
		if err != nil {
			return err
		}
		exported.See = see
		return errors.Join(work(ctx, exported.Transfer, args), exported.Close())
	})
}

func printResult(line int, result schemas.TransferResult, asJSON bool, between string) error {
	if result.Error != "" {
		say("line %d: %s", line, result.Message)
	}
	if asJSON {
		return printJSON(result)
	}
	_, err := fmt.Println(cmp.Or(strings.Join(result.Alternatives, between), result.Text))
	return err
}

func sayChecked(replaced, skipped int) {
	if replaced > 0 {
		say("The likeliest rewrite was refused in %d of the sentences, which have the next best.", replaced)
	}
	if skipped > 0 {
		say("Sentences that stay as they were: %d. They had no safe rewrite, or are in another language; --scores shows which.", skipped)
	}
}

// transferLines batches the lines that have arrived, so a file is fast and a typed line is answered at once.
func transferLines(ctx context.Context, transfer document.Transfer, request schemas.TransferRequest, unwrap bool) error {
	var unread error // is set before the channel closes
	requests := make(chan schemas.TransferRequest, transferBatch)
	go func() {
		defer close(requests)
		send := func(text string) {
			request.Text = text
			requests <- request
		}
		var paragraph string
		unread = corpus.Lines(os.Stdin, func(_ int, line string) error {
			if unwrap && strings.TrimSpace(line) != "" {
				paragraph = prose.Unwrapped(paragraph, line)
				return nil
			} else if paragraph != "" {
				send(paragraph)
			}
			paragraph = ""
			send(line)
			return nil
		})
		if paragraph != "" {
			send(paragraph)
		}
	}()
	var line, failed, replaced, skipped int
	defer func() { sayChecked(replaced, skipped) }()
	for {
		var batch []schemas.TransferRequest
		select {
		case <-ctx.Done():
			return ctx.Err()
		case first, more := <-requests:
			if !more && failed > 0 {
				return errors.Join(unread, fmt.Errorf("%d of %d lines could not be restyled, and came out empty", failed, line))
			} else if !more {
				return unread
			}
			batch = append(batch, first)
		}
		for range len(requests) {
			batch = append(batch, <-requests)
		}
		results, err := transfer(ctx, batch)
		if err != nil {
			return err
		}
		for _, result := range results {
			replaced += result.Replaced - min(result.Replaced, result.Skipped)
			skipped += result.Skipped
			if line++; result.Error != "" {
				failed++
			}
			if err := printResult(line, result, request.Scores, "\t"); err != nil {
				return err
			}
		}
	}
}
