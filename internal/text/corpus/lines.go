package corpus

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/idiolect/idiolect/internal/text/scan"
)

// Lines visits those of UTF-8, or of UTF-16 with a byte order mark, as they arrive.
func Lines(raw io.Reader, visit func(number int, line string) error) error {
	text := transform.NewReader(raw, unicode.BOMOverride(encoding.Nop.NewDecoder()))
	for line, err := range scan.Lines(text, 0) {
		if err == nil {
			err = visit(line.Number, line.Text())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *reading) lines(text io.Reader) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for line, err := range scan.Lines(text, r.skipped) {
			if r.fail(err); r.failed != nil || !yield(line.Number, line.Text()) {
				return
			}
		}
	}
}

func blank(text string) bool { return strings.TrimSpace(text) == "" }

// Outputs reads a file that has a line, which may be blank, for each of n sentences.
func Outputs(path string, n int) (lines []string, err error) {
	file := os.Stdin
	if path != "-" {
		if file, err = os.Open(path); err != nil {
			return nil, fmt.Errorf("cannot read %s: %w", path, errors.Unwrap(err))
		}
		defer func() { _ = file.Close() }()
	}
	r := &reading{name: path}
	unpacked, err := r.unpack(file)
	if err != nil {
		return nil, err
	}
	text, _, err := r.decoded(unpacked)
	if err != nil {
		return nil, err
	}
	last := 0
	for number, line := range r.lines(text) {
		if !utf8.ValidString(line) {
			return nil, fmt.Errorf("%s is not valid UTF-8: convert it to UTF-8", Place{path, number})
		}
		if lines = append(lines, Cell(line)); !blank(line) {
			last = number
		}
	}
	if last > n || len(lines) < n {
		r.fail(fmt.Errorf("%s has %d lines for %d sentences: it needs one for each, in order, and no header", path, len(lines), n))
	}
	return lines[:min(n, len(lines))], r.failed
}
