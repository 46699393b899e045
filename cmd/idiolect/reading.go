package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/idiolect/idiolect/internal/text/corpus"
)

const problemsReported = 20

func (c *cli) readingFlags(command *cobra.Command) {
	flags, o := command.Flags(), &c.reading
	flags.StringVar(&o.Format, "format", "", strings.Join(corpus.Formats, ", ")+" (default: by the file's name and start)")
	flags.StringVar(&o.Layout, "layout", "", "lines for a sentence or verse on each, prose for hard-wrapped text, or paragraphs for one on each line (default: by the text)")
	flags.StringVar(&o.Encoding, "encoding", "", "such as windows-1252 or gb18030 (default: by the bytes)")
	flags.StringSliceVar(&o.Columns, "column", nil, "the text's column or field by `name`, or by number without a header; for pairs, the neutral and the stylized one")
	c.speakerFlags(command)
	offer(command, "format", corpus.Formats...)
	offer(command, "layout", corpus.Layouts...)
	offer(command, "encoding", "utf-8", "utf-16le", "utf-16be", "windows-1252", "gb18030")
	notes := 0
	o.Note = func(note string) {
		if notes++; notes <= problemsReported {
			say("%s", note)
		} else if notes == problemsReported+1 {
			say("... further guesses are not shown")
		}
	}
}

// tally passes on the usable rows of the chosen speakers, without their contact details, and reports the others.
type tally struct {
	used, skipped, masked int
	leftOut               map[string]int // by reason

	cast    *corpus.Cast
	use     func(corpus.Row) error
	failure error // of use
}

func (c *cli) tally(cast *corpus.Cast, use func(corpus.Row) error) *tally {
	t := &tally{cast: cast, leftOut: map[string]int{}}
	t.use = func(row corpus.Row) error {
		was := row
		if row.Stylized, row.Neutral = c.settings.Mask(row.Stylized), c.settings.Mask(row.Neutral); row.Stylized != was.Stylized || row.Neutral != was.Neutral {
			t.masked++
		}
		t.used++
		t.failure = use(row)
		return t.failure
	}
	return t
}

func (t *tally) flush() error { return t.cast.Flush(t.use) }

func (t *tally) sift(ctx context.Context) func(corpus.Row) error {
	return func(row corpus.Row) error {
		switch {
		case ctx.Err() != nil:
		case row.Problem == nil:
			return t.cast.Add(row, t.use)
		case errors.Is(row.Problem, corpus.ErrNotProse):
			t.leftOut[row.Problem.Error()]++
		default:
			if t.skipped++; t.skipped <= problemsReported {
				say("%s: skipped: %v", row.Place, row.Problem)
			} else if t.skipped == problemsReported+1 {
				say("... further skipped rows are only counted")
			}
		}
		return ctx.Err()
	}
}

func (t *tally) reasons() string {
	var counts []string
	for _, reason := range slices.Sorted(maps.Keys(t.leftOut)) {
		counts = append(counts, fmt.Sprintf("%d %s", t.leftOut[reason], reason))
	}
	return strings.Join(counts, "; ")
}

func (t *tally) passedOver() string {
	said := fmt.Sprintf("Skipped %d.", t.skipped)
	if len(t.leftOut) > 0 {
		said = fmt.Sprintf("Skipped %d, and left out %s.", t.skipped, t.reasons())
	}
	if t.masked > 0 {
		said += fmt.Sprintf(" Masked contact details in %d.", t.masked)
	}
	return said
}

// readRows goes on after a file that cannot be read, and fails at the end.
func (c *cli) readRows(ctx context.Context, paths []string, kind corpus.Kind, use func(corpus.Row) error) (*tally, error) {
	cast := c.cast
	cast.Give(paths)
	t := c.tally(&cast, use)
	files, others, err := corpus.Files(paths)
	if err != nil {
		return t, err
	}
	if others > 0 {
		say("Passed over %d files whose endings are not those of text: name one to have it read.", others)
	}
	var refusals []error
	for _, file := range files {
		err := c.reading.Read(file, kind, t.sift(ctx))
		if t.failure != nil || ctx.Err() != nil {
			return t, err
		}
		refusals = append(refusals, err)
	}
	if err = errors.Join(append(refusals, t.flush())...); err == nil && t.used == 0 {
		err = fmt.Errorf("found nothing to read in %s: give text, or a table with a header", strings.Join(paths, ", "))
		if len(t.leftOut) > 0 {
			err = fmt.Errorf("found only %s in %s: --format text --layout lines takes every line", t.reasons(), strings.Join(paths, ", "))
		}
	}
	return t, err
}

// readAll puts the sentence of a file that is read for its neutral side in its row's Stylized.
func (c *cli) readAll(ctx context.Context, paths []string, kind corpus.Kind) (rows []corpus.Row, t *tally, err error) {
	t, err = c.readRows(ctx, paths, kind, func(row corpus.Row) error {
		if kind == corpus.Cases {
			row.Stylized = row.Neutral
		}
		rows = append(rows, row)
		return nil
	})
	return rows, t, err
}

// readCorpus is readAll for a command that has nothing to add to the tally.
func (c *cli) readCorpus(ctx context.Context, paths []string, kind corpus.Kind) ([]corpus.Row, error) {
	rows, t, err := c.readAll(ctx, paths, kind)
	if err == nil {
		say("Read %d sentences from %s. %s", t.used, strings.Join(paths, ", "), t.passedOver())
	}
	return rows, err
}
