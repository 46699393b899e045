// Package document restyles the prose of a file, and leaves every other byte as it was.
package document

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/idiolect/idiolect/internal/text/charset"
	"github.com/idiolect/idiolect/internal/text/scan"
)

const sampleBytes = 64 << 10

// A format reads a whole file, and hands each part of it to the pass.
var formats = map[string]func(*pass, io.Reader) error{
	"text": plainText, "markdown": markdown, "html": page, "csv": table, "tsv": table,
	"json": values, "jsonl": values, "po": catalogue, "srt": subtitles, "vtt": subtitles,
}

// Formats lists the values of Options.Format.
var Formats = slices.Sorted(slices.Values(append(slices.Collect(maps.Keys(formats)), "docx")))

// FormatOf goes by a file's ending. It is empty for one that it does not know.
func FormatOf(name string) string { return scan.ByEnding(name).Restyle }

// Options say how a file is read.
type Options struct {
	Format   string
	Encoding string // empty goes by the bytes
	// Columns are those of a table, or the fields of JSON, that hold prose. StyleColumn names each record's style.
	Columns     []string
	StyleColumn string
	Note        func(string) // is told of a guess, if set
	// Written, if set, is told of each passage in order, with its text as the output has it.
	Written func(_ Passage, text string)

	linked map[string]bool
}

// Check reports an option that has no meaning.
func (o Options) Check() error {
	if !slices.Contains(Formats, o.Format) {
		return fmt.Errorf("there is no format %.40q: choose from %s", o.Format, strings.Join(Formats, ", "))
	}
	return charset.Check(o.Encoding)
}

// HasColumns reports whether the format has columns or fields to choose from.
func (o Options) HasColumns() bool { return scan.HasColumns(o.Format) }

// Passage is prose from a file. Its style is empty unless a column names one.
type Passage struct{ Style, Text string }

// Restyler gives a rewrite for each passage.
type Restyler func([]Passage) ([]string, error)

// Tally counts a file's passages.
type Tally struct {
	Passages, Changed int
	Unfit             int // stay as they were, because their rewrites would have changed the file's structure
}

// Restyle streams a file from in to out. The name is for messages.
func (o Options) Restyle(ctx context.Context, name string, in io.Reader, out io.Writer, restyle Restyler) (Tally, error) {
	if err := o.Check(); err != nil {
		return Tally{}, err
	} else if o.Format == "docx" {
		p := &pass{Options: o, restyle: restyle}
		if err := word(p, in, out); err != nil {
			return p.Tally, cmp.Or(p.err, fmt.Errorf("%s: %w", name, err))
		}
		return p.Tally, nil
	}
	decoded, err := charset.Open(name, in, o.Encoding, o.Note)
	if err != nil {
		return Tally{}, err
	}
	p := &pass{Options: o, ctx: ctx, name: name, decoded: decoded, out: out, restyle: restyle}
	text := bufio.NewReaderSize(decoded, sampleBytes)
	sample, _ := text.Peek(sampleBytes) // an error comes again
	p.swapped = bytes.Contains(sample, []byte("\r")) && !bytes.Contains(sample, []byte("\n"))
	if p.text = text; decoded.Marked {
		p.keep("\ufeff")
	}
	if err := formats[o.Format](p, p); err != nil {
		return p.Tally, cmp.Or(p.err, fmt.Errorf("%s: %w", name, err))
	}
	p.flush()
	return p.Tally, p.err
}
