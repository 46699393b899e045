package corpus

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"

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

// formulaGuard is what export puts before a cell that a spreadsheet would run.
var formulaGuard = regexp.MustCompile(`^'+[=+\-@]`)

func (r *reading) table(text io.Reader) error {
	t := r.scanner()
	locate := sync.OnceValues(func() (columns, bool) { return r.locate(t.Header.Names) })
	err := t.Scan(text, r.skipped, func(record scan.Record) error {
		if record.Title {
			r.note("left out line %d, above the header", record.Number)
			return r.problem(record.Number, ErrNotProse)
		} else if record.Problem != nil {
			return r.problem(record.Number, record.Problem)
		} else if record.Cells == nil {
			return nil
		}
		c, _ := locate()
		if r.SpeakerColumn != "" && c.speaker < 0 {
			return fmt.Errorf("%s has no column %s, only %.200s: name one of those", r.name, r.SpeakerColumn, strings.Join(t.Header.Names, ", "))
		} else if err := t.Header.Check(record.Cells); err != nil {
			return r.problem(record.Number, err)
		}
		cells := scan.Texts(record.Cells)
		for i, cell := range cells {
			if strings.HasPrefix(cell, "'") && formulaGuard.MatchString(cell) {
				cells[i] = cell[1:]
			}
		}
		return r.cells(record.Number, c, cells)
	})
	if first, missing := errors.AsType[scan.NoHeader](err); missing {
		return r.noHeader(string(first))
	}
	r.header, r.openAt = t.Header, t.OpenAt
	return r.placed(err)
}
