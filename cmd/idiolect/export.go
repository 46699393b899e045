package main

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/idiolect/idiolect/internal/app"
	"github.com/idiolect/idiolect/internal/corpus"
	"github.com/idiolect/idiolect/internal/prose"
	"github.com/idiolect/idiolect/schemas"
)

func (c *cli) export() *cobra.Command {
	var format string
	command := &cobra.Command{
		Use:       "export pairs|demos|rejected --style S",
		Short:     "Print a style's pairs, demonstrations or rejected sentences",
		Example:   "  idiolect export demos --style bard --format tsv > demos.tsv",
		ValidArgs: []string{"pairs", "demos", "rejected"},
		Args: cobra.MatchAll(kindThen(0), func(*cobra.Command, []string) error {
			if format != "jsonl" && format != "tsv" {
				return fmt.Errorf("there is no format %q: choose jsonl or tsv", format)
			}
			return nil
		}),
		RunE: c.connected(func(ctx context.Context, a *app.App, args []string) error {
			if _, err := c.styleStatus(ctx, a); err != nil {
				return err
			}
			switch args[0] {
			case "pairs":
				pairs, err := a.State.Pairs.Current(ctx, c.style)
				return write(pairs, err, format, "origin", func(p schemas.Pair) []string { return []string{p.Neutral, p.Stylized, p.Origin} })
			case "demos":
				pool, err := a.State.Pools.Whole(ctx, c.style)
				return write(pool.Demonstrations, err, format, "status\tteacher", func(d schemas.Demonstration) []string { return []string{d.Neutral, d.Stylized, d.Status, d.Teacher} })
			default:
				rejections, err := a.Rejections(ctx, c.style)
				return write(rejections, err, format, "reason", func(r schemas.Rejection) []string { return []string{r.Neutral, r.Text, r.Reason} })
			}
		}),
	}
	c.styleFlag(command, true)
	command.Flags().StringVar(&format, "format", "jsonl", "jsonl or tsv; import reads both")
	return command
}

// write prints items unless err is set. As TSV each is its neutral side, its stylized side and further columns.
func write[T any](items []T, err error, format, further string, cells func(T) []string) error {
	if err != nil {
		return err
	}
	if format == "jsonl" {
		return printJSON(items)
	}
	out := bufio.NewWriter(os.Stdout)
	_, _ = fmt.Fprintf(out, "neutral\tstylized\t%s\n", further)
	for _, item := range items {
		_, _ = fmt.Fprintln(out, strings.Join(prose.Each(cells(item), corpus.Cell), "\t"))
	}
	return out.Flush() // reports any failed write
}

func printJSON[T any](items []T) error {
	out := jsonLines()
	for _, item := range items {
		if err := out.Encode(item); err != nil {
			return err
		}
	}
	return nil
}
