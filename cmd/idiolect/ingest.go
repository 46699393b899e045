package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/idiolect/idiolect/internal/app"
	"github.com/idiolect/idiolect/internal/corpus"
)

const (
	ingestChunk      = 5000
	problemsReported = 20
)

func (c *cli) ingest() *cobra.Command {
	var wait, dryRun bool
	command := &cobra.Command{
		Use:     "ingest FILE... --style S",
		Short:   "Enqueue an author's sentences, one a line (- is standard input)",
		Example: "  idiolect ingest sonnets.txt --style bard --wait",
		Args:    cobra.MinimumNArgs(1),
	}
	command.RunE = func(command *cobra.Command, args []string) error {
		if dryRun {
			return c.run(printSentences)(command, args)
		}
		return c.connected(func(ctx context.Context, a *app.App, files []string) error {
			if err := ingestFiles(ctx, a, c.style, files); err != nil || !wait {
				return err
			}
			return a.Drain(ctx, c.style)
		})(command, args)
	}
	c.styleFlag(command, true)
	command.Flags().BoolVar(&wait, "wait", false, "return when none of the style's sentences is pending")
	command.Flags().BoolVar(&dryRun, "dry-run", false, "print the sentences and store nothing")
	return command
}

func printSentences(ctx context.Context, files []string) error {
	out := bufio.NewWriter(os.Stdout)
	_, _, err := readRows(ctx, files, corpus.Sentences, func(row corpus.Row) error {
		_, err := fmt.Fprintln(out, row.Stylized)
		return err
	})
	return errors.Join(err, out.Flush())
}

func ingestFiles(ctx context.Context, a *app.App, style string, files []string) error {
	var chunk []corpus.Row
	var added int
	flush := func() error {
		n, err := a.Ingest(ctx, style, chunk)
		added, chunk = added+n, nil
		return err
	}
	read, skipped, err := readRows(ctx, files, corpus.Sentences, func(row corpus.Row) error {
		if chunk = append(chunk, row); len(chunk) < ingestChunk {
			return nil
		}
		return flush()
	})
	if len(chunk) > 0 {
		err = errors.Join(err, flush())
	}
	if read > 0 {
		say("Read %d sentences: %d new, %d repeated or already ingested. Skipped %d lines.", read, added, read-added, skipped)
	}
	return err
}

func readAll(ctx context.Context, files []string, read func(string, func(corpus.Row) error) error) (rows []corpus.Row, err error) {
	_, _, err = readRows(ctx, files, read, func(row corpus.Row) error {
		rows = append(rows, row)
		return nil
	})
	return rows, err
}

// readRows passes on the usable rows of the files, and reports the others.
func readRows(
	ctx context.Context, files []string, read func(string, func(corpus.Row) error) error, use func(corpus.Row) error,
) (used, skipped int, err error) {
	for _, file := range files {
		if err := corpus.Check(file); err != nil {
			return 0, 0, err
		}
	}
	for _, file := range files {
		err := read(file, func(row corpus.Row) error {
			if row.Problem == nil {
				used++
				return errors.Join(use(row), ctx.Err())
			}
			if skipped++; skipped <= problemsReported {
				say("%s: skipped: %v", row.Place, row.Problem)
			}
			return nil
		})
		if err != nil {
			return used, skipped, err
		}
	}
	if skipped > problemsReported {
		say("... and %d more skipped lines", skipped-problemsReported)
	}
	if used == 0 {
		err = fmt.Errorf("found nothing to read in %s: give UTF-8 text with one sentence or pair a line", strings.Join(files, ", "))
	}
	return used, skipped, err
}
