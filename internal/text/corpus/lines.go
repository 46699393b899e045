package corpus

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxRecordBytes bounds a line, a JSON value and a run of HTML text.
const maxRecordBytes = 16 << 20

// Lines scans UTF-8, or UTF-16 with a byte order mark, whatever its line endings.
func Lines(reader io.Reader) *bufio.Scanner {
	scanner := bufio.NewScanner(transform.NewReader(reader, unicode.BOMOverride(encoding.Nop.NewDecoder())))
	scanner.Buffer(nil, maxRecordBytes)
	scanner.Split(splitLines)
	return scanner
}

func splitLines(data []byte, atEOF bool) (int, []byte, error) {
	i := bytes.IndexAny(data, "\r\n")
	if i < 0 && atEOF && len(data) > 0 {
		return len(data), data, nil
	} else if i < 0 {
		return 0, nil, nil
	}
	// A file that was converted twice ends its lines with two carriage returns.
	for _, ending := range []string{"\r\r\n", "\r\n"} {
		if rest := data[i:]; len(rest) >= len(ending) && string(rest[:len(ending)]) == ending {
			return i + len(ending), data[:i], nil
		} else if len(rest) < len(ending) && !atEOF && ending[:len(rest)] == string(rest) {
			return 0, nil, nil
		}
	}
	return i + 1, data[:i], nil
}

// eachLine visits every line. One that a failed read has cut short is not among them.
func (r *reading) eachLine(text io.Reader, visit func(number int, line string) error) error {
	watched := &watcher{Reader: text}
	scanner, number := bufio.NewScanner(watched), r.skipped
	scanner.Buffer(make([]byte, sampleBytes), maxRecordBytes)
	scanner.Split(func(data []byte, atEOF bool) (int, []byte, error) { return splitLines(data, atEOF && watched.ended) })
	for scanner.Scan() {
		number++
		// Joined files have byte order marks in the middle, and DOS ends a file with Ctrl-Z.
		if err := visit(number, strings.TrimSuffix(strings.TrimPrefix(scanner.Text(), "\ufeff"), "\x1a")); err != nil {
			return err
		}
	}
	if errors.Is(scanner.Err(), bufio.ErrTooLong) {
		return r.tooLong(number + 1)
	}
	return scanner.Err()
}

type watcher struct {
	io.Reader
	ended bool
}

func (w *watcher) Read(p []byte) (int, error) {
	n, err := w.Reader.Read(p)
	w.ended = errors.Is(err, io.EOF)
	return n, err
}

func (r *reading) tooLong(line int) error {
	return fmt.Errorf("%s is longer than %d MiB, the limit of a line or a record: split it", Place{r.name, line}, maxRecordBytes>>20)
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
	text, err := r.decode(unpacked)
	if err != nil {
		return nil, err
	}
	last := 0
	err = r.eachLine(text, func(number int, line string) error {
		if !utf8.ValidString(line) {
			return fmt.Errorf("%s is not valid UTF-8: convert it to UTF-8", Place{path, number})
		}
		if lines = append(lines, Cell(line)); !blank(line) {
			last = number
		}
		return nil
	})
	if err == nil && (last > n || len(lines) < n) {
		err = fmt.Errorf("%s has %d lines for %d sentences: it needs one for each, in order, and no header", path, len(lines), n)
	}
	return lines[:min(n, len(lines))], err
}
