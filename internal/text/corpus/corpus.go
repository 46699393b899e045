// Package corpus streams sentences and pairs out of users' files, whatever their format, encoding and layout.
package corpus

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/idiolect/idiolect/internal/text/charset"
	"github.com/idiolect/idiolect/internal/text/hyphens"
	"github.com/idiolect/idiolect/internal/text/scan"
	"github.com/idiolect/idiolect/internal/text/voices"
)

// sampleBytes at the start of a text decide what is not given.
const sampleBytes = 64 << 10

// peek returns the sample, which is short only at the end of the text.
func peek(text *bufio.Reader) ([]byte, error) {
	sample, err := text.Peek(sampleBytes)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return sample, err
}

// Place is a line of a file.
type Place struct {
	File string
	Line int
}

func (p Place) String() string { return fmt.Sprintf("%s:%d", p.File, p.Line) }

// Row is one sentence, with its neutral side if the file has one.
type Row struct {
	Place
	Folder            string // what its source has before the file's name, if that is on this machine
	Stylized, Neutral string
	Status            string // a demonstration's, if the file says
	Voice             Voice
	Style             string // its speaker's, if a Cast keeps them apart
	// Problem, if set, says why this row cannot be used. The others still can.
	Problem error
}

// ErrNotProse is the Problem of a heading, a licence or the like, which is left out on purpose. Its words are those of a summary.
var ErrNotProse = errors.New("headings and other parts that are not prose")

// omitted is ErrNotProse with a reason of its own.
type omitted voices.Omission

func (o omitted) Error() string { return string(o) }
func (omitted) Unwrap() error   { return ErrNotProse }

// Kind is what a file is read for.
type Kind struct{ neutral, stylized, status bool }

// The kinds. Those with one side also read running text.
var (
	Sentences      = Kind{stylized: true}
	Cases          = Kind{neutral: true} // with the stylized side too, if a table has it
	Pairs          = Kind{neutral: true, stylized: true}
	Demonstrations = Kind{neutral: true, stylized: true, status: true}
)

// Options overrule what would be told from a file. Each may be empty.
type Options struct {
	Format, Layout, Encoding string
	// Columns name or number the text's column, or the neutral and the stylized one.
	Columns []string
	// SpeakerColumn names the one that says who speaks, in a table that has none of the usual names for that.
	SpeakerColumn string
	// Context ends the reading.
	Context context.Context
	// Note is told of each guess that a person may want to overrule.
	Note func(string)
}

// Formats lists the values of Options.Format.
var Formats = func() []string {
	names := voices.Names()
	for _, f := range scan.Formats {
		names = append(names, f.Read)
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), blank)
}()

// Check reports an option that has no meaning.
func (o Options) Check() error {
	switch {
	case o.Format != "" && !slices.Contains(Formats, o.Format):
		return fmt.Errorf("there is no format %q: choose from %s", o.Format, strings.Join(Formats, ", "))
	case o.Layout != "" && !slices.Contains(Layouts, o.Layout):
		return fmt.Errorf("there is no layout %q: choose from %s", o.Layout, strings.Join(Layouts, ", "))
	case len(o.Columns) > 2:
		return errors.New("--column takes one column, or the neutral and the stylized one")
	}
	return charset.Check(o.Encoding)
}

// Read visits the rows of a file. The path "-" is standard input.
func (o Options) Read(path string, kind Kind, visit func(Row) error) error {
	if path == "-" {
		return o.Stream("stdin", os.Stdin, kind, visit)
	}
	file, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", path, errors.Unwrap(err))
	}
	defer func() { _ = file.Close() }()
	beside := func(name string) (io.ReadCloser, error) { return os.Open(filepath.Join(filepath.Dir(path), name)) }
	return (&reading{Options: o, name: path, folder: folderOf(path), kind: kind, visit: visit, beside: beside}).read(file)
}

// Stream is Read for what a file of that name holds.
func (o Options) Stream(name string, raw io.Reader, kind Kind, visit func(Row) error) error {
	return (&reading{Options: o, name: name, kind: kind, visit: visit}).read(raw)
}

// reading is a pass over one file. It keeps what it finds out, so that more of the file can follow.
// After a failure it visits no row and reads no byte, so what passes rows on has no error to hand back.
type reading struct {
	Options
	name, folder string
	kind         Kind
	visit        func(Row) error
	failed       error
	// beside opens another file of its export. It is nil for a stream, whose name is no path.
	beside func(name string) (io.ReadCloser, error)

	voice Voice                 // of the rows to come
	told  *voices.Format        // the last that a note has named
	usage func() *hyphens.Usage // nil where no word is split at the end of a line

	growing   bool         // whether the file is being written, so that an open quotation mark may yet close
	openAt    int          // the line of such a mark
	skipped   int          // the lines before the reader's first
	layout    string       // given or found
	header    *scan.Header // of a table
	oneShot   bool         // whether the file can only be read from its start
	gutenberg bool
	ended     bool // whether the rest is a licence
	aside     bool // whether this is a glossary or the like
	opening   bool // whether a heading came last
}

func (r *reading) read(raw io.Reader) error {
	r.Context = cmp.Or(r.Context, context.Background())
	r.fail(r.byFormat(raw))
	return r.failed
}

func (r *reading) byFormat(raw io.Reader) error {
	unpacked, err := r.unpack(stoppable{raw, r})
	if err != nil {
		return err
	}
	given := r.Format != ""
	if named := byEnding(r.name).Read; !given && named != "text" { // whose ending any format may have
		r.Format = named
	}
	sample, err := peek(unpacked)
	if err != nil {
		return err
	}
	f := r.claimant(given, sample, true)
	if bytes.HasPrefix(sample, []byte(zipMagic)) || r.Format == "epub" || f != nil && len(f.Parts) > 0 {
		r.oneShot = true
		return r.archive(raw, unpacked)
	} else if f != nil {
		return r.turns(f, unpacked, sample)
	}
	text, sample, err := r.decoded(unpacked)
	if err != nil {
		return err
	} else if f := r.claimant(given, sample, false); f != nil {
		return r.turns(f, text, sample)
	}
	if r.Format == "" {
		r.Format = r.sniff(sample)
	}
	switch {
	case r.Format == "csv", r.Format == "tsv":
		return r.table(text)
	case r.Format == "json", r.Format == "jsonl":
		return r.json(text, sample)
	case r.needsTable():
		first, _, _ := bytes.Cut(bytes.TrimSpace(sample), []byte("\n"))
		return r.noHeader(string(first))
	case r.Format == "markdown":
		return r.markdown(text)
	case r.Format == "html":
		r.oneShot = true
		return r.html(text)
	}
	r.plain(text, sample)
	return nil
}

// decoded returns the text in UTF-8 and its sample, and keeps the encoding that the bytes show.
func (r *reading) decoded(raw io.Reader) (*bufio.Reader, []byte, error) {
	decoded, err := charset.Open(r.name, raw, r.Encoding, r.Note)
	if err != nil {
		return nil, nil, err
	}
	r.Encoding, r.oneShot = decoded.Encoding, r.oneShot || strings.HasPrefix(decoded.Encoding, "utf-16")
	text := bufio.NewReaderSize(decoded, sampleBytes)
	sample, err := peek(text)
	return text, sample, err
}

// stoppable ends with its reading, also where no row comes for a long time.
type stoppable struct {
	io.Reader
	of *reading
}

func (s stoppable) Read(p []byte) (int, error) {
	if err := cmp.Or(s.of.failed, s.of.Context.Err()); err != nil {
		return 0, err
	}
	return s.Reader.Read(p)
}

// needsTable lets --column pass over a folder's books, but not over what is piped in.
func (r *reading) needsTable() bool {
	return r.kind.neutral && r.kind.stylized || len(r.Columns) > 0 && filepath.Ext(unzipped(r.name)) == ""
}

func unzipped(name string) string { return strings.TrimSuffix(strings.ToLower(name), ".gz") }

func byEnding(name string) scan.Format { return scan.ByEnding(unzipped(name)) }

var (
	looksLikeHTML = regexp.MustCompile(`(?is)^\s*(?:<\?xml.*?\?>\s*)?(?:<!--.*?-->\s*)*<(?:!doctype html|html|head|body)\b`)
	looksLikeJSON = regexp.MustCompile(`^\s*(?:\{\s*"|\[\s*["{])`)
	columnName    = regexp.MustCompile(`^[\pL\pN_.-]*$`)
)

// sniff names the format of a file whose name does not.
func (r *reading) sniff(sample []byte) string {
	switch {
	case looksLikeHTML.Match(sample):
		return "html"
	case looksLikeJSON.Match(sample):
		return "json"
	}
	lines := strings.FieldsFunc(string(bytes.TrimSpace(sample)), func(r rune) bool { return r == '\r' || r == '\n' })
	for i, line := range lines[:min(len(lines), scan.MostAboveHeader)] {
		h := r.scanner().FindHeader(scan.Line{Raw: line})
		switch odd := func(name string) bool { return !columnName.MatchString(name) }; {
		case h == nil || !r.needsTable() && (i > 0 || len(h.Names) == 1):
		case h.Separator == '\t':
			return "tsv"
		case r.needsTable() || !slices.ContainsFunc(h.Names, odd):
			return "csv"
		}
	}
	return "text"
}

// fail keeps the first error, and names the file in a scanner's fault.
func (r *reading) fail(err error) {
	if fault, ok := errors.AsType[scan.Fault](err); ok && fault.Line == 0 {
		err = fmt.Errorf("%s %s", r.name, fault.Problem)
	} else if ok {
		err = fmt.Errorf("%s %s", Place{r.name, fault.Line}, fault.Problem)
	}
	r.failed = cmp.Or(r.failed, err)
}

func (r *reading) note(format string, args ...any) {
	if r.Note != nil && r.failed == nil {
		r.Note(r.name + ": " + fmt.Sprintf(format, args...))
	}
}

func (r *reading) emit(row Row) {
	if r.failed == nil {
		r.failed = r.visit(row)
	}
}

func (r *reading) problem(line int, problem error) {
	r.emit(Row{Place: Place{r.name, line}, Problem: problem})
}

// Texts returns the stylized side of each row.
func Texts(rows []Row) []string {
	texts := make([]string, len(rows))
	for i, row := range rows {
		texts[i] = row.Stylized
	}
	return texts
}
