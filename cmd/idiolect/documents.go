package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"
	"github.com/spf13/cobra"

	"github.com/idiolect/idiolect/internal/telemetry/progress"
	"github.com/idiolect/idiolect/internal/text/corpus"
	"github.com/idiolect/idiolect/internal/text/document"
	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/internal/text/review"
	"github.com/idiolect/idiolect/internal/text/worddiff"
	"github.com/idiolect/idiolect/schemas"
)

// documents is the work on a file, or on a folder of them.
type documents struct {
	document.Options
	input, output string
	diff          bool

	restyler document.Restyler
	log      review.Log
	reviewed func(name string, passage review.Passage) // is nil unless somebody asks
	bar      *progress.Bar
	tally    document.Tally
	total    schemas.TransferResult
}

func (d *documents) flags(command *cobra.Command, input, output string) {
	flags := command.Flags()
	flags.StringVar(&d.input, "input", "", input)
	flags.StringVarP(&d.output, "output", "o", "", output)
	flags.StringVar(&d.Format, "format", "", strings.Join(document.Formats, ", ")+" (default: by the file's ending)")
	flags.StringVar(&d.Encoding, "encoding", "", "such as windows-1252 or gb18030 (default: by the bytes)")
	flags.StringSliceVar(&d.Columns, "column", nil, "the columns or fields to restyle, by `name`, or by number without a header (default for JSON: every string)")
	flags.StringVar(&d.StyleColumn, "style-column", "", "the column or field that has each record's style, by `name`; --style is for those where it is empty")
	offer(command, "format", document.Formats...)
}

func (d *documents) check(command *cobra.Command, args []string) error {
	for _, name := range []string{"output", "format", "encoding", "column", "style-column", "diff"} {
		if d.input == "" && command.Flags().Changed(name) {
			return fmt.Errorf("--%s is for a document: name one with --input, or write --input - for standard input", name)
		}
	}
	options := d.optionsFor(d.input)
	info, err := os.Stat(d.input)
	switch folder := err == nil && info.IsDir(); {
	case d.input == "":
	case len(args) > 0:
		return errors.New("give a text or --input, and not both")
	case folder && (d.output == "" && !d.diff || d.Format != ""):
		return errors.New("for a folder, name another with --output, and give no --format: each file goes by its ending")
	case !folder && d.Format == "" && filepath.Ext(d.input) != "" && document.FormatOf(d.input) == "":
		return fmt.Errorf("the ending of %s is not one that is known: give --format, one of %s", d.input, strings.Join(document.Formats, ", "))
	case options.Format == "docx" && d.output == "" && !d.diff:
		return errors.New("a Word document cannot be printed: name a file with --output, or see the changes with --diff")
	case !folder && len(d.Columns)+len(d.StyleColumn) > 0 && !options.HasColumns():
		return fmt.Errorf("%s is read as %s, which has no columns: leave them out, or give --format", d.input, options.Format)
	}
	return options.Check()
}

// optionsFor settles the format of a file.
func (d *documents) optionsFor(name string) document.Options {
	options := d.Options
	options.Format = cmp.Or(d.Format, document.FormatOf(name), "text")
	return options
}

// see is for the serve stage.
func (d *documents) see(text string, sentences []prose.Rewrite) {
	if d.reviewed != nil {
		d.log.See(text, sentences)
	}
}

func (d *documents) restyle(ctx context.Context, transfer document.Transfer, like schemas.TransferRequest) (err error) {
	d.Note, d.restyler = sayNote, document.Through(ctx, transfer, like, &d.total)
	if d.diff {
		d.reviewed = diffPrinter()
	}
	info, err := os.Stat(d.input)
	switch {
	case d.input == "-":
		err = d.write(func(out io.Writer) error { return d.stream(ctx, d.optionsFor(d.input), "stdin", os.Stdin, out) })
	case err != nil:
		return fmt.Errorf("cannot read %s: %w", d.input, errors.Unwrap(err))
	case info.IsDir():
		err = d.folder(ctx)
	default:
		if to, _ := os.Stat(d.output); to != nil && to.IsDir() {
			d.output = filepath.Join(d.output, filepath.Base(d.input))
		}
		d.bar = progress.Share(os.Stderr, "restyling", info.Size())
		err = d.write(func(out io.Writer) error { return d.file(ctx, d.optionsFor(d.input), d.input, out) }, renameio.WithPermissions(info.Mode().Perm()|0o200))
	}
	if d.bar != nil {
		d.bar.Close()
	}
	if err != nil {
		return err
	}
	say("Changed %d of %d passages.", d.tally.Changed, d.tally.Passages)
	if left := d.total.Skipped + d.tally.Unfit; left > 0 {
		say("%d sentences stay as they were: they had no safe rewrite, are in another language, or have no style. --diff shows which.", left)
	}
	return nil
}

// write leaves standard output to the diff, if there is one.
func (d *documents) write(write func(io.Writer) error, mode ...renameio.Option) error {
	if d.diff && d.output == "" {
		return write(io.Discard)
	}
	return writeTo(d.output, write, mode...)
}

func (d *documents) file(ctx context.Context, options document.Options, from string, out io.Writer) error {
	in, err := os.Open(from)
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", from, errors.Unwrap(err))
	}
	defer func() { _ = in.Close() }()
	return d.stream(ctx, options, from, io.TeeReader(in, d.bar), out)
}

func (d *documents) stream(ctx context.Context, options document.Options, name string, in io.Reader, out io.Writer) error {
	if d.log = (review.Log{}); d.reviewed != nil {
		options.Written = func(passage document.Passage, text string) { d.reviewed(name, d.log.Written(passage, text)) }
	}
	tally, err := options.Restyle(ctx, name, in, out, d.restyler)
	d.tally.Passages, d.tally.Changed, d.tally.Unfit = d.tally.Passages+tally.Passages, d.tally.Changed+tally.Changed, d.tally.Unfit+tally.Unfit
	return err
}

// diffPrinter marks words as git's word diff does, under each file's name.
func diffPrinter() func(string, review.Passage) {
	var current string
	return func(name string, passage review.Passage) {
		for _, s := range passage.Sentences {
			kind, line := "changed", ""
			switch {
			case s.Corrected:
				kind = "corrected"
			case s.Skipped:
				kind = "stays"
			case s.Text == s.Input:
				continue
			}
			at := 0
			for _, edit := range worddiff.Edits(s.Input, s.Text) {
				line, at = line+s.Input[at:edit.From]+marked("[-", s.Input[edit.From:edit.To], "-]")+marked("{+", s.Text[edit.Start:edit.End], "+}"), edit.To
			}
			if name != current {
				fmt.Println(name)
			}
			current = name
			fmt.Printf("  %-9s  %s\n", kind, corpus.Cell(line+s.Input[at:]))
		}
	}
}

func marked(opening, text, closing string) string {
	if words := strings.TrimSpace(text); words != "" {
		return strings.Replace(text, words, opening+words+closing, 1)
	}
	return text
}
