package main

import (
	"context"
	"errors"
	"fmt"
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
	flags.StringArrayVar(&c.cast.Wanted, "speaker", nil, "keep only the words of the speaker of this `name` or address; may be repeated, and '*' takes everyone's")
	flags.StringVar(&o.SpeakerColumn, "speaker-column", "", "the column or field that names the speaker, by `name` (default: speaker, character, author, sender and the like)")
	offer(command, "format", corpus.Formats...)
	offer(command, "layout", corpus.Layouts...)
	offer(command, "encoding", "utf-8", "utf-16le", "utf-16be", "windows-1252", "gb18030")
	o.Note, c.cast.Note = firstFew("... further guesses are not shown"), sayNote
}

// firstFew says notes until there are too many, and then says so once.
func firstFew(further string) func(string) {
	notes := 0
	return func(note string) {
		if notes++; notes <= problemsReported {
			sayNote(note)
		} else if notes == problemsReported+1 {
			sayNote(further)
		}
	}
}

// tally passes on the usable rows of the chosen speakers, without their contact details, and reports the others.
type tally struct {
	used, skipped, masked int
	leftOut               map[string]int // by reason

	cast    *corpus.Cast
	use     func(corpus.Row) error
	skip    func(string)
	failure error // of use
}

func (c *cli) tally(cast *corpus.Cast, use func(corpus.Row) error) *tally {
	t := &tally{cast: cast, leftOut: map[string]int{}, skip: firstFew("... further skipped rows are only counted")}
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
			t.skipped++
			t.skip(fmt.Sprintf("%s: skipped: %v", row.Place, row.Problem))
		}
		return ctx.Err()
	}
}

func (t *tally) passedOver() string {
	said := fmt.Sprintf("Skipped %d.", t.skipped)
	if len(t.leftOut) > 0 {
		said = fmt.Sprintf("Skipped %d, and left out %s.", t.skipped, counted(t.leftOut, "; "))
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
			err = fmt.Errorf("found only %s in %s: --format text --layout lines takes every line", counted(t.leftOut, "; "), strings.Join(paths, ", "))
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
