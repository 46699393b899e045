// Package progress shows how far long work has come: a bar on a terminal, and a line now and then elsewhere.
package progress

import (
	"fmt"
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

const lineInterval = 15 * time.Second

// Bar tracks one piece of work. It is not safe for concurrent use.
type Bar struct {
	out         io.Writer
	label, unit string
	scale       int64
	done, total int64
	drawn       *progressbar.ProgressBar // nil off a terminal
	printed     time.Time
	printedDone int64
	pace        pace
	shownLeft   string
	quiet       bool // whether, off a terminal, work that ends before its first line prints none
}

// Count starts a bar over a number of items.
func Count(out io.Writer, label string, total int64) *Bar {
	return start(&Bar{out: out, label: label, total: total, scale: 1})
}

// Bytes starts a bar that advances by what is written to it.
func Bytes(out io.Writer, label string, total int64) *Bar {
	return start(&Bar{out: out, label: label, total: total, scale: 1e6, unit: " MB"})
}

// Share is Bytes for work that is slow over few of them.
func Share(out io.Writer, label string, total int64) *Bar {
	return start(&Bar{out: out, label: label, total: max(1, total), scale: 1e3, unit: " kB", quiet: true})
}

func start(b *Bar) *Bar {
	b.printed = time.Now()
	if file, ok := b.out.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		b.drawn = progressbar.NewOptions64(b.total,
			progressbar.OptionSetWriter(file), progressbar.OptionSetDescription(b.label), progressbar.OptionSetWidth(24),
			progressbar.OptionShowBytes(b.scale > 1), progressbar.OptionShowCount(), progressbar.OptionSetPredictTime(false),
			progressbar.OptionThrottle(100*time.Millisecond))
	}
	return b
}

// Set moves the bar to done out of total.
func (b *Bar) Set(done, total int64) {
	if b.drawn != nil && total != b.total {
		b.drawn.ChangeMax64(total)
	}
	b.done, b.total = done, total
	if b.pace.note(time.Now(), done); b.drawn != nil {
		if left := b.pace.left(total); left != b.shownLeft {
			b.shownLeft = left
			b.drawn.Describe(b.label + left)
		}
		_ = b.drawn.Set64(done)
	} else if time.Since(b.printed) >= lineInterval {
		b.print()
	}
}

// Write advances the bar by len(p).
func (b *Bar) Write(p []byte) (int, error) {
	b.Set(b.done+int64(len(p)), b.total)
	return len(p), nil
}

// Close leaves the final state on a line of its own.
func (b *Bar) Close() {
	if b.pace = (pace{}); b.drawn == nil {
		if !b.quiet || b.printedDone > 0 {
			b.print()
		}
		return
	}
	b.drawn.Describe(b.label)
	_ = b.drawn.Exit()
	_, _ = fmt.Fprintln(b.out)
}

func (b *Bar) print() {
	if b.done != b.printedDone {
		_, _ = fmt.Fprintf(b.out, "%s: %d/%d%s%s\n", b.label, b.done/b.scale, b.total/b.scale, b.unit, b.pace.left(b.total))
		b.printed, b.printedDone = time.Now(), b.done
	}
}

// Series shows one bar after another: a new label starts a new one. It is not safe for concurrent use.
type Series struct {
	Out io.Writer
	bar *Bar
}

// Set moves the bar of that label to done out of total.
func (s *Series) Set(label string, done, total int) {
	if s.bar == nil || s.bar.label != label {
		s.Close()
		s.bar = Count(s.Out, label, int64(total))
	}
	s.bar.Set(int64(done), int64(total))
}

// Close ends the current bar, if there is one.
func (s *Series) Close() {
	if s.bar != nil {
		s.bar.Close()
		s.bar = nil
	}
}
