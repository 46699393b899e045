package corpus

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/idiolect/idiolect/internal/text/scan"
	"github.com/idiolect/idiolect/internal/text/voices"
)

// claimant returns the format of package voices that a text is in, if any. A layout or a column says that it is in none, where they could apply.
func (r *reading) claimant(given bool, sample []byte, raw bool) *voices.Format {
	if f := voices.Named(r.Format); f != nil {
		return map[bool]*voices.Format{f.Raw: f}[raw]
	}
	if given || r.needsTable() || scan.HasColumns(r.Format) && len(r.Columns) > 0 {
		return nil
	}
	if start := gutenbergStart.FindIndex(sample); start != nil {
		sample = sample[start[1]:]
	}
	var record map[string]json.RawMessage
	if first, _, _ := bytes.Cut(sample, []byte("\n")); json.Unmarshal(first, &record) == nil && r.holdsText(record) {
		return nil
	}
	f := voices.Claiming(sample, raw)
	if f != nil && !f.Chat && !raw && (r.Layout != "" || r.Format != "") {
		return nil
	}
	return f
}

// turns passes on the sentences of a file in one of those formats.
func (r *reading) turns(f *voices.Format, text io.Reader, sample []byte) error {
	if r.needsTable() {
		return fmt.Errorf("%s is %s, not a table: give one with columns named %s", r.name, f.Means, r.wanted())
	}
	r.oneShot, r.layout = true, LayoutProse
	if r.told != f {
		r.told = f
		r.note("read as %s; --format overrules that", f.Means)
	}
	source := voices.Source{Reader: text, Sample: bytes.Clone(sample), Beside: r.beside, Context: r.Context}
	if source.Beside == nil {
		source.Beside = func(string) (io.ReadCloser, error) { return nil, fs.ErrNotExist }
	}
	inHeader := false
	if start := gutenbergStart.FindIndex(sample); start != nil && !f.Chat {
		r.gutenberg, inHeader, source.Sample = true, true, source.Sample[start[1]:]
	}
	source.Lines = func(yield func(int, string) bool) {
		for number, line := range r.lines(text) {
			if inHeader || r.gutenberg && r.framing(line) {
				inHeader = inHeader && !gutenbergStart.MatchString(line)
			} else if !yield(number, strings.ReplaceAll(line, "\u00a0", " ")) {
				return
			}
		}
	}
	err := f.Read(source, func(turn voices.Turn) {
		ended := r.ended // a turn comes after the line that ends it
		r.ended, r.voice = false, Voice{turn.Speaker, strings.Join(turn.Aliases, "\n"), f.Chat}
		r.turn(turn, f.Headings && turn.Speaker == "")
		r.ended = ended
	})
	if _, worded := errors.AsType[scan.Fault](err); err == nil || worded || strings.HasPrefix(err.Error(), r.name) {
		return err
	}
	return cmp.Or(r.Context.Err(), fmt.Errorf("%s cannot be read as %s (%w): export it again, or give another --format", r.name, f.Means, err))
}

func (r *reading) turn(turn voices.Turn, headings bool) {
	if blank(turn.Text) && len(turn.Omitted) == 0 && r.voice.Chat {
		turn.Omitted = []voices.Omission{voices.Notice}
	}
	if r.failed != nil || turn.Problem != nil || blank(turn.Text) && len(turn.Omitted) == 0 {
		r.problem(turn.At, cmp.Or(turn.Problem, ErrNotProse))
		return
	}
	for _, reason := range turn.Omitted {
		r.problem(turn.At, omitted(reason))
	}
	for block := range strings.SplitSeq(turn.Text, "\n\n") {
		p := paragraph{reading: r, marked: !headings, begun: !headings}
		for line := range strings.Lines(block) {
			if r.gutenberg {
				line = r.withoutMarkup(line)
			}
			p.add(turn.At, line)
			if r.Layout == LayoutLines {
				p.end()
			}
		}
		p.end()
	}
}
