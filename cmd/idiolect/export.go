package main

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/idiolect/idiolect/internal/app"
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
			status, err := a.Status(ctx)
			if err != nil {
				return err
			}
			if _, known := status.Styles[c.style]; !known {
				return fmt.Errorf("there is no style %s: `idiolect status` lists them", c.style)
			}
			switch args[0] {
			case "pairs":
				pairs, err := a.State.Pairs.Current(ctx, c.style)
				return write(pairs, err, format, "origin", func(p schemas.Pair) [3]string { return [3]string{p.Neutral, p.Stylized, p.Origin} })
			case "demos":
				demos, err := a.Demonstrations(ctx, c.style)
				return write(demos, err, format, "teacher", func(d schemas.Demonstration) [3]string { return [3]string{d.Neutral, d.Stylized, d.Teacher} })
			default:
				rejections, err := a.Rejections(ctx, c.style)
				return write(rejections, err, format, "reason", func(r schemas.Rejection) [3]string { return [3]string{r.Neutral, r.Text, r.Reason} })
			}
		}),
	}
	c.styleFlag(command, true)
	command.Flags().StringVar(&format, "format", "jsonl", "jsonl, or tsv, which import reads")
	return command
}

var oneCell = strings.NewReplacer("\t", " ", "\r", " ", "\n", " ")

// write prints items unless err is set. As TSV each is its neutral side, its stylized side and one more column.
func write[T any](items []T, err error, format, third string, cells func(T) [3]string) error {
	if err != nil {
		return err
	}
	if format == "jsonl" {
		return printJSON(items)
	}
	out := bufio.NewWriter(os.Stdout)
	_, _ = fmt.Fprintf(out, "neutral\tstylized\t%s\n", third)
	for _, item := range items {
		row := cells(item)
		_, _ = fmt.Fprintf(out, "%s\t%s\t%s\n", oneCell.Replace(row[0]), oneCell.Replace(row[1]), oneCell.Replace(row[2]))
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
