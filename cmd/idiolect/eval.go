package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/idiolect/idiolect/internal/app"
	"github.com/idiolect/idiolect/internal/eval"
	"github.com/idiolect/idiolect/internal/eval/report"
	"github.com/idiolect/idiolect/internal/text/corpus"
	"github.com/idiolect/idiolect/processors/serve"
	"github.com/idiolect/idiolect/schemas"
)

func (c *cli) eval() *cobra.Command {
	var e eval.Examination
	var outputs, page string
	var asJSON, gate bool
	var limit int
	var strength float64
	command := &cobra.Command{
		Use:   "eval FILE --style S",
		Short: "Score the served model, or given outputs, beside copying",
		Long: "Score the served model, or given outputs, beside copying. FILE has a neutral sentence on each line, or the columns neutral and " +
			"stylized.\nThe metrics are " + strings.Join(eval.Names(), ", ") + ".",
		Example: "  idiolect eval valid.tsv --style bard --metrics all --html report.html\n  idiolect eval plain.txt --style bard --forward --metrics style_change,judge",
		Args: cobra.MatchAll(cobra.ExactArgs(1), func(*cobra.Command, []string) error {
			if limit < 0 {
				return errors.New("--limit must be positive, or 0 for all")
			}
			if e.JudgedAs != "" {
				if err := schemas.CheckStyle(e.JudgedAs); err != nil {
					return err
				}
			}
			return errors.Join(eval.CheckNames(e.Metrics), serve.Check(schemas.TransferRequest{Style: "any", Beams: e.Options.Beams, Candidates: e.Options.Candidates, Strength: &strength}))
		}),
		RunE: c.connected(func(ctx context.Context, a *app.App, args []string) (err error) {
			e.Style, e.Options.Boldness = c.style, 2*strength-1
			if err := c.readExamination(&e, args[0], outputs, limit); err != nil {
				return err
			}
			if gate {
				return tryGate(ctx, a, e.Task, asJSON)
			}
			r, err := a.Eval.Evaluate(ctx, e)
			if err != nil {
				return err
			}
			return errors.Join(printReport(r, asJSON), writePage(r, page))
		}),
	}
	c.styleFlag(command, true)
	c.readingFlags(command)
	flags := command.Flags()
	flags.StringVar(&outputs, "outputs", "", "a `file` to score in place of a model's outputs, with one line for each sentence")
	flags.StringSliceVar(&e.Metrics, "metrics", nil, "the metrics, or all for every one but the judges (default: success, and those that need no further model)")
	flags.BoolVar(&asJSON, "json", false, "print JSON")
	flags.StringVar(&page, "html", "", "also write a report with plots and diffs to this `file`")
	flags.BoolVar(&e.Forward, "forward", false, "also score the teacher's few-shot forward transfer, which is paid for once")
	flags.StringVar(&e.Checkpoint, "checkpoint", "", "the generator's `id` (default: the served one)")
	flags.StringVar(&e.JudgedAs, "judged-as", "", "score with this other `style`'s classifier and language model")
	flags.IntVar(&limit, "limit", 0, "score only so many sentences, evenly spaced")
	flags.BoolVar(&gate, "gate", false, "measure the gate in place of a model: on the file's pairs, and on spoilt ones")
	searchFlags(command, &e.Options.Beams, &e.Options.Candidates, &strength, &e.Options.Verify)
	for _, other := range []string{"checkpoint", "beams", "candidates", "strength", "verify", "gate"} {
		command.MarkFlagsMutuallyExclusive("outputs", other)
	}
	command.MarkFlagsMutuallyExclusive("gate", "html")
	offer(command, "metrics", append(eval.Names(), "all")...)
	return command
}

// readExamination stops at a bad row: to pass over one would score other sentences than were given, or against the wrong outputs.
func (c *cli) readExamination(e *eval.Examination, path, outputs string, limit int) error {
	options := c.reading
	if outputs != "" { // whose lines must stay beside their inputs
		options.Layout = cmp.Or(options.Layout, corpus.LayoutLines)
	}
	use := func(row corpus.Row) error {
		if e.Inputs = append(e.Inputs, row.Neutral); row.Stylized != "" {
			e.References = append(e.References, row.Stylized)
		}
		return nil
	}
	files, _, err := corpus.Files([]string{path})
	for i := 0; err == nil && i < len(files); i++ {
		err = options.Read(files[i], corpus.Cases, func(row corpus.Row) error {
			if errors.Is(row.Problem, corpus.ErrNotProse) {
				return nil
			} else if row.Problem != nil {
				return fmt.Errorf("%s: %w", row.Place, row.Problem)
			}
			return c.cast.Add(row, use)
		})
	}
	if err == nil {
		err = c.cast.Flush(use)
	}
	if err == nil && len(e.Inputs) == 0 {
		err = fmt.Errorf("found no sentence in %s", path)
	}
	if err == nil && e.References != nil && len(e.References) != len(e.Inputs) {
		err = fmt.Errorf("only %d of the %d rows of %s have a stylized side: give it for all or none", len(e.References), len(e.Inputs), path)
	}
	if err == nil && outputs != "" {
		e.Outputs, err = corpus.Outputs(outputs, len(e.Inputs))
	}
	for _, column := range []*[]string{&e.Inputs, &e.References, &e.Outputs} {
		if all := *column; limit > 0 && limit < len(all) {
			*column = make([]string, limit)
			for i := range limit {
				(*column)[i] = all[i*len(all)/limit]
			}
		}
	}
	return err
}

func printReport(r *eval.Report, asJSON bool) error {
	if asJSON {
		return printJSON(r)
	}
	rows := report.Table(r)
	for i, name := range rows[0] {
		rows[0][i] = strings.ToUpper(name)
	}
	err := printTable(rows)
	fmt.Printf("\n%s\n", strings.Join(report.Notes(r), "\n"))
	return err
}

func writePage(r *eval.Report, path string) error {
	var page bytes.Buffer
	if err := report.HTML(&page, r); path == "" || err != nil {
		return err
	}
	return os.WriteFile(path, page.Bytes(), 0o644)
}

func tryGate(ctx context.Context, a *app.App, task eval.Task, asJSON bool) error {
	if task.References == nil {
		return errors.New("--gate needs pairs: give a file with the columns neutral and stylized")
	}
	trials, err := a.Eval.TryGate(ctx, task)
	if err != nil {
		return err
	}
	if asJSON {
		return printJSON(map[string]any{"gate": trials})
	}
	rows := [][]any{{"PAIRS", "COUNT", "STOPPED", "SHARE"}}
	for _, t := range trials {
		rows = append(rows, []any{t.Kind, t.Pairs, t.Stopped, fmt.Sprintf("%.1f%%%s", 100*float64(t.Stopped)/float64(max(1, t.Pairs)), breakdown(t.Reasons))})
	}
	return printTable(rows)
}
