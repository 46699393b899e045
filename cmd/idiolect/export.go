package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/idiolect/idiolect/internal/app"
	"github.com/idiolect/idiolect/internal/model"
	"github.com/idiolect/idiolect/internal/state/origins"
	"github.com/idiolect/idiolect/internal/text/corpus"
	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/schemas"
)

var (
	exportFormats = []string{"jsonl", "csv", "tsv", "parquet"}
	// lessons are the records that other trainers read, as JSON Lines.
	lessons = map[string]func(schemas.Pair) any{
		"messages": func(p schemas.Pair) any {
			return map[string]any{"messages": []map[string]string{{"role": "user", "content": p.Neutral}, {"role": "assistant", "content": p.Stylized}}}
		},
		"prompt-completion": func(p schemas.Pair) any { return map[string]string{"prompt": p.Neutral, "completion": p.Stylized} },
	}
	formatsOf = map[string][]string{
		"pairs": append(slices.Clone(exportFormats), "messages", "prompt-completion"), "demos": exportFormats, "rejected": exportFormats, "model": {model.Transformers, model.PEFT, model.GGUF, "onnx"},
	}
)

func (c *cli) export() *cobra.Command {
	var format, output, checkpoint, split string
	command := &cobra.Command{
		Use:   "export pairs|demos|rejected|model --style S",
		Short: "Write out a style's pairs, demonstrations or rejected sentences, or its model",
		Example: "  idiolect export demos --style bard --format csv > demos.csv\n  idiolect export pairs --style bard --format messages --split train > train.jsonl\n" +
			"  idiolect export model --style bard --format onnx --output bard-model",
		ValidArgs: []string{"pairs", "demos", "rejected", "model"},
		Args: cobra.MatchAll(kindThen(0), func(_ *cobra.Command, args []string) error {
			formats, folder := formatsOf[args[0]], args[0] == "model"
			if end := strings.TrimPrefix(filepath.Ext(output), "."); !folder && slices.Contains(exportFormats, end) {
				format = cmp.Or(format, end)
			}
			switch format = cmp.Or(format, formats[0]); {
			case !slices.Contains(formats, format):
				return fmt.Errorf("there is no format %q for %s: choose from %s", format, args[0], strings.Join(formats, ", "))
			case folder && output == "":
				return errors.New("a model is a folder: name it with --output")
			case !folder && checkpoint != "":
				return errors.New("--checkpoint is for export model")
			case split != "" && (args[0] != "pairs" || split != "train" && split != "valid"):
				return errors.New("--split is for export pairs, and is train or valid")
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
				return c.exportModel(ctx, a, format, checkpoint, output)
			}
			write, err := c.exported(ctx, a, args[0], format, split)
			if err != nil {
				return err
			}
			return writeTo(output, write)
		}),
	}
	c.styleFlag(command, true)
	command.Flags().StringVar(&format, "format", "", strings.Join(exportFormats, ", ")+
		" (default: by the ending of --output, or jsonl); for pairs also messages or prompt-completion; for a model, transformers (the default), peft, gguf or onnx")
	command.Flags().StringVarP(&output, "output", "o", "", "the `path` to write to (default: standard output)")
	command.Flags().StringVar(&checkpoint, "checkpoint", "", "the model's `id` (default: the served one)")
	command.Flags().StringVar(&split, "split", "", "train or valid, for only the pairs that idiolect trains on or holds out")
	offer(command, "format", slices.Concat(formatsOf["pairs"], formatsOf["model"])...)
	offer(command, "split", "train", "valid")
	return command
}

func (c *cli) exportModel(ctx context.Context, a *app.App, format, checkpoint, folder string) error {
	if format != "onnx" {
		id, err := a.Catalog.Export(ctx, c.style, checkpoint, format, folder)
		if err == nil {
			say("Wrote %s to %s. Its README.md shows how to load it.", id, folder)
		}
		return err
	}
	p, err := a.Catalog.Pack(ctx, c.style, checkpoint, folder)
	if err != nil {
		return err
	}
	say("Wrote %s to %s. `idiolect transfer --model %[2]s` serves it anywhere.", p.Generator.ID, folder)
	if len(p.Corrections) > 0 {
		say("It holds the text of %d corrections, which it serves.", len(p.Corrections))
	}
	if p.Withheld > 0 {
		say("It lacks %d corrections that have contact details. Those are served only here.", p.Withheld)
	}
	return nil
}

// bySource orders by file and line, which does not depend on when a record was written.
func bySource(a, b string) int {
	file := func(source string) string { return strings.TrimRight(source, "0123456789") }
	line := func(source string) int { n, _ := strconv.Atoi(source[len(file(source)):]); return n }
	return cmp.Or(cmp.Compare(file(a), file(b)), line(a)-line(b))
}

func (c *cli) exported(ctx context.Context, a *app.App, what, format, split string) (func(io.Writer) error, error) {
	switch what {
	case "pairs":
		pairs, err := a.Pairs.List(ctx, c.style)
		pairs = slices.DeleteFunc(pairs, func(p schemas.Pair) bool {
			held := prose.HeldOut(p.Stylized)
			return split == "train" && held || split == "valid" && (!held || !origins.Of(p.Origin).Authored)
		})
		slices.SortFunc(pairs, func(a, b schemas.Pair) int {
			return cmp.Or(bySource(a.Source, b.Source), cmp.Compare(a.SentenceID, b.SentenceID), cmp.Compare(a.Origin, b.Origin))
		})
		if lesson := lessons[format]; lesson != nil {
			records := make([]any, len(pairs))
			for i, pair := range pairs {
				records[i] = lesson(pair)
			}
			return encoded(records, "jsonl", "", nil), err
		}
		return encoded(pairs, format, "origin source teacher", func(p schemas.Pair) []string { return []string{p.Neutral, p.Stylized, p.Origin, p.Source, p.Teacher} }), err
	case "demos":
		pool, err := a.Pairs.Demonstrations(ctx, c.style)
		sorted := slices.SortedFunc(slices.Values(pool.Demonstrations), func(a, b schemas.Demonstration) int { return cmp.Compare(a.Stylized, b.Stylized) })
		return encoded(sorted, format, "status teacher", func(d schemas.Demonstration) []string { return []string{d.Neutral, d.Stylized, d.Status, d.Teacher} }), err
	}
	rejections, err := a.Pairs.Rejections(ctx, c.style)
	slices.SortFunc(rejections, func(a, b schemas.Rejection) int { return cmp.Or(bySource(a.Source, b.Source), cmp.Compare(a.ID, b.ID)) })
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
