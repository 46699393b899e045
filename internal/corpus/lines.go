// Package corpus reads users' files: plain text with one sentence a line, and pairs as TSV or JSON Lines.
package corpus

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxLineBytes = 16 << 20

// Place is a line of a file.
type Place struct {
	File string
	Line int
}

func (p Place) String() string { return fmt.Sprintf("%s:%d", p.File, p.Line) }

// Source is the place as lineage records it, without the folders of the user's machine.
func (p Place) Source() string {
	return strings.ToValidUTF8(Place{filepath.Base(p.File), p.Line}.String(), "?")
}

// Lines scans UTF-8, or UTF-16 with a byte order mark, whatever its line endings.
func Lines(reader io.Reader) *bufio.Scanner {
	scanner := bufio.NewScanner(transform.NewReader(reader, unicode.BOMOverride(encoding.Nop.NewDecoder())))
	scanner.Buffer(nil, maxLineBytes)
	scanner.Split(splitLines)
	return scanner
}

func splitLines(data []byte, atEOF bool) (int, []byte, error) {
	i := bytes.IndexAny(data, "\r\n")
	switch {
	case i < 0 && atEOF && len(data) > 0:
		return len(data), data, nil
	case i < 0, data[i] == '\r' && i+1 == len(data) && !atEOF:
		return 0, nil, nil
	case bytes.HasPrefix(data[i:], []byte("\r\n")):
		return i + 2, data[:i], nil
	}
	return i + 1, data[:i], nil
}

// Check reports a path that cannot be read, so that a command can refuse it before doing anything.
func Check(path string) error {
	if path == "-" {
		return nil
	}
	info, err := os.Stat(path)
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", path, errors.Unwrap(err))
	}
	if info.IsDir() {
		return fmt.Errorf("%s is a folder: name the files in it", path)
	}
	return nil
}

// eachLine visits the lines of a file that are not blank. The path "-" is standard input.
func eachLine(path string, visit func(Place, string) error) error {
	_, err := scanLines(path, visit)
	return err
}

// scanLines is eachLine, and also counts the lines, blank or not.
func scanLines(path string, visit func(Place, string) error) (int, error) {
	place, file := Place{File: "stdin"}, os.Stdin
	if path != "-" {
		var err error
		if file, err = os.Open(path); err != nil {
			return 0, err
		}
		defer func() { _ = file.Close() }()
		place.File = path
	}
	buffered := bufio.NewReader(file)
	if start, _ := buffered.Peek(512); binary(start) {
		return 0, fmt.Errorf("%s is not a text file, or is UTF-16 without a byte order mark: save it as UTF-8 text", place.File)
	}
	scanner := Lines(buffered)
	for scanner.Scan() {
		place.Line++
		// Joined files have byte order marks in the middle, and DOS ends a file with Ctrl-Z.
		if line := strings.Trim(scanner.Text(), "\ufeff\x1a"); strings.TrimSpace(line) != "" {
			if err := visit(place, line); err != nil {
				return 0, err
			}
		}
	}
	if errors.Is(scanner.Err(), bufio.ErrTooLong) {
		return 0, fmt.Errorf("%s:%d is longer than %d MiB: put one sentence on each line", place.File, place.Line+1, maxLineBytes>>20)
	}
	return place.Line, scanner.Err()
}

// Outputs reads a file that has a line, which may be blank, for each of n sentences.
func Outputs(path string, n int) ([]string, error) {
	if err := Check(path); err != nil {
		return nil, err
	}
	lines, last := make([]string, n), 0
	total, err := scanLines(path, func(place Place, line string) error {
		if !utf8.ValidString(line) {
			return fmt.Errorf("%s is not valid UTF-8: convert it to UTF-8", place)
		}
		if last = place.Line; last <= n {
			lines[last-1] = strings.TrimSpace(line)
		}
		return nil
	})
	if err == nil && (last > n || total < n) {
		err = fmt.Errorf("%s has %d lines for %d sentences: it needs one for each, in order, and no header", path, total, n)
	}
	return lines, err
}

func binary(start []byte) bool {
	utf16 := bytes.HasPrefix(start, []byte{0xff, 0xfe}) || bytes.HasPrefix(start, []byte{0xfe, 0xff})
	return !utf16 && bytes.IndexByte(start, 0) >= 0 || bytes.HasPrefix(start, []byte("%PDF-"))
}
