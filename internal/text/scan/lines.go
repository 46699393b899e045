package scan

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"
)

// Line is one of a text's.
type Line struct {
	Number int
	Raw    string
}

// Text is without the ending. Joined files also have byte order marks in the middle, and DOS ends a file with Ctrl-Z.
func (l Line) Text() string {
	return strings.TrimSuffix(strings.TrimRight(strings.TrimPrefix(l.Raw, "\ufeff"), "\r\n"), "\x1a")
}

// Lines visits every line, whatever its ending, and numbers them after those that were skipped. One that a failed read has cut short is not among them.
func Lines(text io.Reader, skipped int, visit func(Line) error) error {
	watched := &watcher{Reader: text}
	scanner, number := bufio.NewScanner(watched), skipped
	scanner.Buffer(nil, MostBytes)
	scanner.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		if n := lineLength(data, atEOF && watched.ended); n > 0 {
			return n, data[:n], nil
		}
		return 0, nil, nil
	})
	for scanner.Scan() {
		number++
		if err := visit(Line{number, scanner.Text()}); err != nil {
			return err
		}
	}
	if errors.Is(scanner.Err(), bufio.ErrTooLong) {
		return tooLong(number + 1)
	}
	return scanner.Err()
}

// lineLength is 0 if it depends on bytes to come.
func lineLength(data []byte, last bool) int {
	i := bytes.IndexAny(data, "\r\n")
	if i < 0 && last {
		return len(data)
	} else if i < 0 {
		return 0
	}
	// A file that was converted twice ends its lines with two carriage returns.
	for _, ending := range []string{"\r\r\n", "\r\n"} {
		if rest := data[i:]; len(rest) >= len(ending) && string(rest[:len(ending)]) == ending {
			return i + len(ending)
		} else if len(rest) < len(ending) && !last && ending[:len(rest)] == string(rest) {
			return 0
		}
	}
	return i + 1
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

func blank(text string) bool { return strings.TrimSpace(text) == "" }
