package scan

import (
	"regexp"
	"strings"
)

// Cell is a range of its record's bytes.
type Cell struct {
	From, To int
	Text     string
	Quoted   bool
}

// Texts returns those of some cells.
func Texts(cells []Cell) []string {
	texts := make([]string, len(cells))
	for i, cell := range cells {
		texts[i] = cell.Text
	}
	return texts
}

// noSeparator leaves a line as one cell.
const noSeparator = '\n'

// plainCells takes a quotation mark for an ordinary character.
func plainCells(line Line, separator byte) (cells []Cell) {
	at := len(line.Raw) - len(strings.TrimPrefix(line.Raw, "\ufeff"))
	for text := range strings.SplitSeq(line.Text(), string(rune(separator))) {
		end := at + len(text)
		if separator != '\t' {
			text = strings.TrimLeft(text, " ")
		}
		cells, at = append(cells, Cell{From: end - len(text), To: end, Text: text}), end+1
	}
	return cells
}

var doubled = regexp.MustCompile(`^ *"((?:[^"]*"")+[^"]*)" *$`)

// undoubled undoes the quoting that doubled quotation marks give away.
func undoubled(cells []Cell) []Cell {
	for i, cell := range cells {
		if match := doubled.FindStringSubmatch(cell.Text); match != nil {
			cells[i].Text, cells[i].Quoted = strings.ReplaceAll(match[1], `""`, `"`), true
		}
	}
	return cells
}

// quotedCells reads the record that a text starts with, in which a cell in quotation marks may hold separators and line breaks.
// There are none if text follows a cell's closing mark, or if the cell is still open at the end.
func quotedCells(raw string, separator byte) (cells []Cell, open bool) {
	pad, ends := " ", string(rune(separator))+"\r\n\x1a"
	if separator != '\t' {
		pad = " \t"
	}
	for at := len(raw) - len(strings.TrimPrefix(raw, "\ufeff")); ; at++ {
		if start := len(raw) - len(strings.TrimLeft(raw[at:], pad)); separator != '\t' {
			at = start
		}
		cell := Cell{From: at, Quoted: strings.HasPrefix(raw[at:], `"`)}
		for cell.Quoted && strings.HasPrefix(raw[at:], `"`) { // a doubled mark closes the cell and opens it again
			n := strings.IndexByte(raw[at+1:], '"')
			if n < 0 {
				return nil, true
			}
			at += n + 2
		}
		cell.To = len(raw)
		if n := strings.IndexAny(raw[at:], ends); n >= 0 {
			cell.To = at + n
		}
		if cell.Text = raw[cell.From:cell.To]; cell.Quoted && strings.Trim(raw[at:cell.To], pad) != "" {
			return nil, false
		} else if cell.Quoted {
			cell.Text = strings.ReplaceAll(raw[cell.From+1:at-1], `""`, `"`)
		}
		if cells, at = append(cells, cell), cell.To; at == len(raw) || raw[at] != separator {
			return cells, false
		}
	}
}
