package progress

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/term"
)

// Above returns a writer of whole lines. On a terminal each wipes the bar, which is drawn again below it.
func Above(file *os.File) io.Writer {
	if !term.IsTerminal(int(file.Fd())) {
		return file
	}
	return wiping{file}
}

type wiping struct{ terminal io.Writer }

func (w wiping) Write(line []byte) (int, error) {
	if _, err := fmt.Fprintf(w.terminal, "\r\x1b[K%s", line); err != nil {
		return 0, err
	}
	return len(line), nil
}
