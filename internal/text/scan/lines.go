package scan

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"iter"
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

// Lines gives every line, whatever its ending, and numbers them after those that were skipped. One that a failed read has cut short is not among them.
func Lines(text io.Reader, skipped int) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		scanner, number := bufio.NewScanner(text), skipped+1
		scanner.Buffer(nil, MostBytes)
		searched := 0 // the bytes of a long line in which no ending can start, so that they are searched only once
		scanner.Split(func(data []byte, atEOF bool) (int, []byte, error) {
			n := lineLength(data[searched:], atEOF && scanner.Err() == nil)
			if n == 0 {
				searched = max(0, len(data)-len("\r\r"))
				return 0, nil, nil
			}
			n, searched = searched+n, 0
			return n, data[:n], nil
		})
		for ; scanner.Scan(); number++ {
			if !yield(Line{number, scanner.Text()}, nil) {
				return
			}
		}
		if err := scanner.Err(); errors.Is(err, bufio.ErrTooLong) {
			yield(Line{}, tooLong(number))
		} else if err != nil {
			yield(Line{}, err)
		}
	}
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

func blank(text string) bool { return strings.TrimSpace(text) == "" }
