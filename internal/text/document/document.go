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
	"path/filepath"
	"slices"
	"strings"

	"github.com/idiolect/idiolect/internal/text/charset"
)

const (
	sampleBytes = 64 << 10
	// mostBytes bounds what must be held whole: a line, a record, a paragraph or a Markdown file.
	mostBytes = 16 << 20
)

// A format reads a whole file, and hands each part of it to the pass.
var formats = map[string]func(*pass, *bufio.Reader) error{
	"text": plainText, "markdown": markdown, "html": page, "csv": table, "tsv": table,
	"json": values, "jsonl": values, "po": catalogue, "srt": subtitles, "vtt": subtitles,
}

// Formats lists the values of Options.Format.
var Formats = slices.Sorted(maps.Keys(formats))

var endings = map[string]string{"txt": "text", "md": "markdown", "htm": "html", "xhtml": "html", "ndjson": "jsonl", "pot": "po"}

// FormatOf goes by a file's ending. It is empty for one that it does not know.
func FormatOf(name string) string {
	ending := strings.TrimPrefix(strings.ToLower(filepath.Ext(name)), ".")
	if formats[ending] != nil {
		return ending
	}
	return endings[ending]
}

// Options say how a file is read.
type Options struct {
	Format   string
	Encoding string // empty goes by the bytes
	// Columns are those of a table, or the fields of JSON, that hold prose. StyleColumn names each record's style.
	Columns     []string
	StyleColumn string
	Note        func(string) // is told of a guess, if set
}

// Check reports an option that has no meaning.
func (o Options) Check() error {
	if formats[o.Format] == nil {
		return fmt.Errorf("there is no format %.40q: choose from %s", o.Format, strings.Join(Formats, ", "))
	}
	return charset.Check(o.Encoding)
}

// HasColumns reports whether the format has columns or fields to choose from.
func (o Options) HasColumns() bool {
	return slices.Contains([]string{"csv", "tsv", "json", "jsonl"}, o.Format)
}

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
	}
	decoded, err := charset.File{Name: name, Encoding: new(o.Encoding), Note: o.Note}.Open(in)
	if err != nil {
		return Tally{}, err
	}
	p := &pass{Options: o, ctx: ctx, name: name, decoded: decoded, out: out, restyle: restyle}
	text := bufio.NewReaderSize(decoded, sampleBytes)
	sample, _ := text.Peek(sampleBytes) // an error comes again
	p.swapped = bytes.Contains(sample, []byte("\r")) && !bytes.Contains(sample, []byte("\n"))
	p.text = text
	if err := formats[o.Format](p, bufio.NewReaderSize(p, sampleBytes)); err != nil {
		return p.Tally, cmp.Or(p.err, fmt.Errorf("%s: %w", name, err))
	}
	p.flush()
	return p.Tally, p.err
}

// eachLine visits every line with its ending.
func eachLine(in io.Reader, visit func(line string) error) error {
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, mostBytes)
	lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		n, _, err := bufio.ScanLines(data, atEOF)
		if n == 0 {
			return 0, nil, err
		}
		return n, data[:n], err
	})
	for lines.Scan() {
		if err := visit(lines.Text()); err != nil {
			return err
		}
	}
	return lines.Err()
}

// eachBlock visits the runs of lines between blank ones, which it keeps. A very long run comes in parts.
func (p *pass) eachBlock(in io.Reader, visit func(lines []string)) error {
	const mostLines = 1000
	var block []string
	end := func() {
		if len(block) > 0 {
			visit(block)
		}
		block = nil
	}
	err := eachLine(in, func(line string) error {
		if strings.TrimSpace(line) == "" {
			end()
			p.keep(line)
		} else if block = append(block, line); len(block) == mostLines {
			end()
		}
		return nil
	})
	end()
	return err
}

// recorder remembers what a parser has read, so that it can be written out as it was.
type recorder struct {
	io.Reader
	held  []byte
	start int64 // the offset of what is held
}

func (r *recorder) Read(into []byte) (int, error) {
	if len(r.held) > mostBytes {
		return 0, fmt.Errorf("a record is longer than %d MiB: look for a quotation mark that is not closed", mostBytes>>20)
	}
	n, err := r.Reader.Read(into)
	r.held = append(r.held, into[:n]...)
	return n, err
}

// upTo takes what comes before an offset.
func (r *recorder) upTo(offset int64) string {
	taken := string(r.held[:offset-r.start])
	r.held, r.start = r.held[len(taken):], offset
	return taken
}
