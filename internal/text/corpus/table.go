package corpus

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/internal/text/scan"
)

func (r *reading) scanner() *scan.Table {
	return &scan.Table{Format: r.Format, Numbered: r.byNumber(), Header: r.header, Growing: r.growing, Locate: func(names []string) int {
		if c, found := r.locate(names); found {
			return max(c.neutral, c.stylized) + 1
		}
		return 0
	}}
}

func (r *reading) noHeader(first string) error {
	return fmt.Errorf("%s has no header with a column named %s, and starts %.80q: name yours with --column, or number them if there is no header",
		r.name, r.wanted(), strings.TrimSpace(first))
}

func (r *reading) table(text io.Reader) error {
	t := r.scanner()
	locate := sync.OnceValue(func() columns {
		c, _ := r.locate(t.Header.Names)
		return c
	})
	err := t.Scan(text, r.skipped, func(record scan.Record) error {
		if record.Cells != nil {
			record.Problem = t.Header.Check(record.Cells)
		}
		switch {
		case record.Title:
			r.note("left out line %d, above the header", record.Number)
			r.problem(record.Number, ErrNotProse)
		case record.Cells != nil && r.SpeakerColumn != "" && locate().speaker < 0:
			return fmt.Errorf("%s has no column %s, only %.200s: name one of those", r.name, r.SpeakerColumn, strings.Join(t.Header.Names, ", "))
		case record.Problem != nil:
			r.problem(record.Number, record.Problem)
		case record.Cells != nil:
			r.cells(record.Number, locate(), prose.Each(scan.Texts(record.Cells), undefused))
		}
		return r.failed
	})
	if first, missing := errors.AsType[scan.NoHeader](err); missing {
		return r.noHeader(string(first))
	}
	r.header, r.openAt = t.Header, t.OpenAt
	return err
}

// undefused takes off the mark that export puts before a cell that a spreadsheet would run.
func undefused(cell string) string {
	if rest, marked := strings.CutPrefix(cell, "'"); marked && formula.MatchString(rest) {
		return rest
	}
	return cell
}
