package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/idiolect/idiolect/internal/app"
	"github.com/idiolect/idiolect/internal/text/corpus"
	"github.com/idiolect/idiolect/schemas"
)

var exportFormats = []string{"jsonl", "csv", "tsv", "parquet"}

func (c *cli) export() *cobra.Command {
	var format, output, checkpoint string
	command := &cobra.Command{
		Use:   "export pairs|demos|rejected|model --style S",
		Short: "Write out a style's pairs, demonstrations or rejected sentences, or its model for transformers",
		Example: "  idiolect export demos --style bard --format csv > demos.csv\n  idiolect export pairs --style bard --output pairs.parquet\n" +
			"  idiolect export model --style bard --output bard-model",
		ValidArgs: []string{"pairs", "demos", "rejected", "model"},
		Args: cobra.MatchAll(kindThen(0), func(command *cobra.Command, args []string) error {
			if end := strings.TrimPrefix(filepath.Ext(output), "."); !command.Flags().Changed("format") && slices.Contains(exportFormats, end) {
				format = end
			}
			switch model := args[0] == "model"; {
			case !slices.Contains(exportFormats, format):
				return fmt.Errorf("there is no format %q: choose from %s", format, strings.Join(exportFormats, ", "))
			case model && (output == "" || command.Flags().Changed("format")):
				return errors.New("a model is a folder: name it with --output, and give no --format")
			case !model && checkpoint != "":
				return errors.New("--checkpoint is for export model")
			case format == "parquet" && output == "" && term.IsTerminal(int(os.Stdout.Fd())):
				return errors.New("parquet is not text: name a file with --output")
			}
			return nil
		}),
		RunE: c.connected(func(ctx context.Context, a *app.App, args []string) error {
			if _, err := a.Status.Of(ctx, c.style); err != nil {
				return err
			}
			if args[0] == "model" {
				id, err := a.Catalog.Export(ctx, c.style, checkpoint, output)
				if err == nil {
					say("Wrote %s to %s. Its README.md shows how to load it.", id, output)
				}
				return err
			}
			write, err := c.exported(ctx, a, args[0], format)
			if err != nil {
				return err
			}
			return writeTo(output, write)
		}),
	}
	c.styleFlag(command, true)
	command.Flags().StringVar(&format, "format", "jsonl", strings.Join(exportFormats, ", ")+"; the ending of --output also chooses")
	command.Flags().StringVarP(&output, "output", "o", "", "the `path` to write to (default: standard output)")
	command.Flags().StringVar(&checkpoint, "checkpoint", "", "the model's `id` (default: the served one)")
	offer(command, "format", exportFormats...)
	return command
}

func (c *cli) exported(ctx context.Context, a *app.App, what, format string) (func(io.Writer) error, error) {
	switch what {
	case "pairs":
		pairs, err := a.Pairs.List(ctx, c.style)
		return encoded(pairs, format, "origin source teacher", func(p schemas.Pair) []string { return []string{p.Neutral, p.Stylized, p.Origin, p.Source, p.Teacher} }), err
	case "demos":
		pool, err := a.Pairs.Demonstrations(ctx, c.style)
		return encoded(pool.Demonstrations, format, "status teacher", func(d schemas.Demonstration) []string { return []string{d.Neutral, d.Stylized, d.Status, d.Teacher} }), err
	}
	rejections, err := a.Pairs.Rejections(ctx, c.style)
	return encoded(rejections, format, "reason source", func(r schemas.Rejection) []string { return []string{r.Neutral, r.Text, r.Reason, r.Source} }), err
}

// encoded writes whole events as JSON Lines. In a table each is its neutral side, its stylized side and the further columns.
func encoded[T any](items []T, format, further string, cells func(T) []string) func(io.Writer) error {
	return func(out io.Writer) error {
		if format == "jsonl" {
			return writeJSON(out, items)
		}
		rows := [][]string{strings.Fields("neutral stylized " + further)}
		for _, item := range items {
			rows = append(rows, cells(item))
		}
		return corpus.Writers[format](out, rows)
	}
}

func writeTo(path string, write func(io.Writer) error) (err error) {
	file := os.Stdout
	if path != "" {
		if file, err = os.Create(path); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, file.Close()) }()
	}
	out := bufio.NewWriter(file)
	if err := write(out); err != nil {
		return err
	}
	return out.Flush()
}
