package scan

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

const (
	// MostAboveHeader is in lines, such as a title.
	MostAboveHeader = 20
	// mostCellLines is beyond which a quotation mark counts as never closed.
	mostCellLines = 1000
)

// Header is how a table is laid out.
type Header struct {
	Separator byte
	Names     []string
	// Quotes is whether a quotation mark at a cell's start quotes it. In TSV it is an ordinary character, unless a program quoted the names.
	Quotes bool
	needs  int
}

// Check lets a record lack columns that are not read, and have more that are empty.
func (h *Header) Check(cells []Cell) error {
	width := len(h.Names)
	if len(cells) >= h.needs && (len(cells) <= width || blank(strings.Join(Texts(cells[width:]), ""))) {
		return nil
	}
	return fmt.Errorf("it has %d columns and the table has %d: look for a missing or stray %q", len(cells), width, h.Separator)
}

// Record is some whole lines of a table. Blank lines, titles and the header have no cells.
type Record struct {
	Line
	Cells   []Cell
	Title   bool  // whether it stands above the header
	Problem error // says why it has no cells. The next record starts on the next line
}

// NoHeader is the error of a table whose columns are not found. It is the first line.
type NoHeader string

func (NoHeader) Error() string { return "it has no header" }

// Table scans CSV or TSV.
type Table struct {
	Format string
	// Locate says how many cells a record needs under a header of these names, or 0 if that is not the header.
	Locate   func(names []string) int
	Numbered bool    // whether there is no header, so that the first record stands for one
	Header   *Header // is found, unless an earlier part of the file has had it
	Growing  bool    // whether the file is being written, so that an open quotation mark may yet close
	OpenAt   int     // is set to the line of such a mark

	held []Line // that an open quotation mark may join
	size int
}

// FindHeader tries each separator on a line, and prefers a tab, or else the one that gives the most columns.
func (t *Table) FindHeader(line Line) (best *Header) {
	for _, separator := range []byte("\t,;|") {
		cells, _ := quotedCells(line.Raw, separator)
		if cells == nil || separator == '\t' && !slices.ContainsFunc(cells, func(c Cell) bool { return c.Quoted && !t.Numbered }) {
			cells = plainCells(line, separator)
		}
		h := &Header{Separator: separator, Names: Texts(cells), Quotes: separator != '\t' || cells[0].Quoted}
		if h.needs = t.Locate(h.Names); h.needs == 0 || t.Format == "tsv" && separator != '\t' && (len(cells) == 1 || t.Numbered) || t.Format == "csv" && separator == '\t' && len(cells) == 1 {
			continue
		}
		if best == nil || len(cells) > len(best.Names) && (best.Separator != '\t' || len(best.Names) == 1) {
			best = h
		}
	}
	return best
}

// Scan visits the records. The header is known by the first.
func (t *Table) Scan(text io.Reader, skipped int, visit func(Record) error) error {
	var above []Record // the lines up to the header, which wait until there is one
	var titles []string
	for line, err := range Lines(text, skipped) {
		if err != nil {
			return err
		}
		if t.Header == nil {
			hint := empty(line) || strings.HasPrefix(line.Text(), "sep=") // as Excel writes
			if !hint {
				t.Header = t.FindHeader(line)
			}
			title := t.Header == nil && !hint
			if title {
				titles = append(titles, line.Text())
			}
			if t.Header == nil || !t.Numbered {
				above = append(above, Record{Line: line, Title: title})
			}
			if len(titles) > MostAboveHeader {
				break
			} else if t.Header == nil {
				continue
			} else if err := visitAll(above, visit); err != nil {
				return err
			} else if !t.Numbered {
				continue
			}
		}
		t.held, t.size = append(t.held, line), t.size+len(line.Raw)
		if len(t.held) > 2 && !strings.Contains(line.Raw, `"`) && !t.full() { // only that can close a cell
			continue
		} else if err := t.drain(false, visit); err != nil {
			return err
		}
	}
	switch {
	case t.Header == nil && len(titles) > 0:
		return NoHeader(titles[0])
	case t.Header == nil:
		return visitAll(above, visit)
	}
	err := t.drain(!t.Growing, visit)
	if len(t.held) > 0 {
		t.OpenAt = t.held[0].Number
	}
	return err
}

func visitAll(records []Record, visit func(Record) error) (err error) {
	for i := 0; err == nil && i < len(records); i++ {
		err = visit(records[i])
	}
	return err
}

func empty(line Line) bool { return strings.Trim(line.Text(), "\t,;| \u00a0\"") == "" }

func (t *Table) full() bool { return len(t.held) > mostCellLines || t.size > MostBytes }

func (t *Table) drain(last bool, visit func(Record) error) error {
	for len(t.held) > 0 {
		cells, used, problem := t.next(last || t.full())
		if used == 0 {
			return nil
		}
		record := Record{Line: Line{t.held[0].Number, joined(t.held[:used])}, Cells: cells, Problem: problem}
		if !t.Numbered && slices.EqualFunc(cells, t.Header.Names, func(c Cell, name string) bool { return strings.Trim(c.Text, `"`) == name }) {
			record.Cells = nil // joined files repeat their header
		}
		t.held, t.size = t.held[used:], t.size-len(record.Raw)
		if err := visit(record); err != nil {
			return err
		}
	}
	return nil
}

func joined(lines []Line) string {
	if len(lines) == 1 {
		return lines[0].Raw
	}
	var raw strings.Builder
	for _, line := range lines {
		raw.WriteString(line.Raw)
	}
	return raw.String()
}

var errOpenQuote = errors.New("a quotation mark opens a cell and does not close it: double those within a cell, and quote the whole")

// next returns the first record and its number of lines, or 0 if that depends on lines to come.
func (t *Table) next(last bool) (cells []Cell, used int, _ error) {
	h, line, width := t.Header, t.held[0], len(t.Header.Names)
	if empty(line) {
		return nil, 1, nil
	}
	plain := plainCells(line, h.Separator)
	if width == 1 {
		plain = plainCells(line, noSeparator)
	}
	if !slices.ContainsFunc(plain, func(c Cell) bool { return strings.HasPrefix(c.Text, `"`) }) {
		return plain, 1, nil
	}
	// Where the mark is an ordinary character, it quotes only if the columns do not come right otherwise, or if doubled ones follow.
	even := strings.Count(line.Raw, `"`)%2 == 0
	if alone := even || width == 1; !h.Quotes && len(plain) == width {
		if !alone && len(t.held) == 1 && !last {
			return nil, 0, nil
		} else if alone || len(t.held) == 1 || strings.Count(t.held[1].Raw, "\t") == width-1 && !strings.Contains(t.held[1].Raw, `""`) {
			return undoubled(plain), 1, nil
		}
	}
	cells, open := quotedCells(line.Raw, h.Separator)
	if open {
		cells, open = quotedCells(joined(t.held), h.Separator)
	}
	for size := 0; cells != nil && used < len(t.held) && size <= cells[len(cells)-1].To; used++ {
		size += len(t.held[used].Raw)
	}
	switch {
	case open && !last:
		return nil, 0, nil
	case cells != nil && (used == 1 && width > 1 || h.Check(cells) == nil):
		return cells, used, nil
	case !h.Quotes || width == 1 && even:
		return undoubled(plain), 1, nil
	}
	return nil, 1, errOpenQuote
}
