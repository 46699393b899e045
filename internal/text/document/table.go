package document

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/idiolect/idiolect/internal/text/scan"
)

func table(p *pass, in io.Reader) error {
	named := func(name string) bool { _, err := strconv.Atoi(name); return name != "" && err != nil }
	t := scan.Table{Format: p.Format, Numbered: len(p.Columns) > 0 && !slices.ContainsFunc(p.Columns, named) && !named(p.StyleColumn), Locate: func(names []string) int {
		if columns, style := p.locate(names); columns[0] >= 0 && (style >= 0 || p.StyleColumn == "") {
			return 1
		}
		return 0
	}}
	locate := sync.OnceValues(func() ([]int, int) { return p.locate(t.Header.Names) })
	err := t.Scan(in, 0, func(record scan.Record) error {
		if record.Cells != nil && !t.Numbered {
			record.Problem = t.Header.Check(record.Cells)
		}
		if record.Problem != nil {
			return fmt.Errorf("on line %d %w", record.Number, record.Problem)
		} else if record.Cells == nil {
			p.keep(record.Raw)
			return nil
		}
		columns, styleAt := locate()
		style, at := "", 0
		if styleAt >= 0 && styleAt < len(record.Cells) {
			style = record.Cells[styleAt].Text
		}
		for _, column := range columns {
			if column < len(record.Cells) {
				c := record.Cells[column]
				p.keep(record.Raw[at:c.From])
				p.one(record.Raw[c.From:c.To], c.Text, &style, func(rewrite string) (string, bool) { return cell(t.Header, c, rewrite) })
				at = c.To
			}
		}
		p.keep(record.Raw[at:])
		return nil
	})
	if first, missing := errors.AsType[scan.NoHeader](err); missing {
		wanted := cmp.Or(strings.Join(p.Columns, " and "), "text or sentence")
		if p.StyleColumn != "" {
			wanted += ", and " + p.StyleColumn
		}
		return fmt.Errorf("it has no column named %s, and starts %.200q: choose the column by its name, or by its number if there is no header", wanted, string(first))
	}
	return err
}

// cell quotes a rewrite if its text was quoted, or if it has come to need that.
func cell(h *scan.Header, old scan.Cell, rewrite string) (string, bool) {
	fits := strings.IndexAny(rewrite, "=+-@") != 0 || rewrite[0] == old.Text[0] // or a spreadsheet would run it
	parted := strings.IndexByte(rewrite, h.Separator) >= 0
	if old.Quoted || h.Quotes && (parted || !sameCounts(old.Text, rewrite, `"`)) {
		return `"` + strings.ReplaceAll(rewrite, `"`, `""`) + `"`, fits && (h.Quotes || sameCounts(old.Text, rewrite, `"`))
	}
	return rewrite, fits && !parted && (!strings.HasPrefix(rewrite, `"`) || strings.HasPrefix(old.Text, `"`))
}

// locate gives the columns of prose in order, and that of the styles. One that the names lack is -1.
func (p *pass) locate(names []string) (columns []int, style int) {
	find := func(name string) int {
		if number, err := strconv.Atoi(name); err == nil && number <= len(names) {
			return number - 1
		}
		return slices.IndexFunc(names, func(own string) bool { return name != "" && strings.EqualFold(strings.TrimSpace(own), name) })
	}
	for _, name := range p.Columns {
		columns = append(columns, find(name))
	}
	if len(p.Columns) == 0 {
		columns = []int{max(find("text"), find("sentence"))}
	}
	slices.Sort(columns)
	return slices.Compact(columns), find(p.StyleColumn)
}
