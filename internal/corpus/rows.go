package corpus

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/idiolect/idiolect/schemas"
)

// Row is one sentence, with its neutral side if the file has one.
type Row struct {
	Place
	Stylized, Neutral string
	// Problem, if set, says why this row cannot be used. The others still can.
	Problem error
}

// structured are the endings of files whose lines are not sentences.
var structured = []string{".csv", ".json", ".jsonl", ".html", ".htm", ".xml"}

// Sentences visits each line of a text file, or the stylized column of a file of pairs.
func Sentences(path string, visit func(Row) error) error {
	switch extension := strings.ToLower(filepath.Ext(path)); {
	case slices.Contains(structured, extension):
		return fmt.Errorf("%s: %s files cannot be read: give plain text with one sentence a line", path, extension)
	case extension == ".tsv":
		return table(path, false, visit)
	}
	return eachLine(path, func(place Place, line string) error {
		text := strings.TrimSpace(line)
		return visit(Row{Place: place, Stylized: text, Problem: schemas.CheckText(text)})
	})
}

// Pairs visits each row of a tab-separated file whose header names the columns neutral and stylized.
func Pairs(path string, visit func(Row) error) error { return table(path, true, visit) }

// header is where the two columns are.
type header struct {
	neutral, stylized, width int
	quoted                   bool
}

func table(path string, needNeutral bool, visit func(Row) error) error {
	var columns *header
	var above []Place
	err := eachLine(path, func(place Place, line string) error {
		cells := strings.Split(line, "\t")
		found, isHeader := findHeader(cells, needNeutral)
		switch {
		case isHeader: // joined files repeat it
			columns = &found
			for _, title := range above {
				if err := visit(Row{Place: title, Problem: fmt.Errorf("it is above the header on line %d", place.Line)}); err != nil {
					return err
				}
			}
			above = nil
			return nil
		case columns == nil:
			above = append(above, place)
			return nil
		}
		return visit(columns.row(place, cells, needNeutral))
	})
	if err == nil && columns == nil {
		return fmt.Errorf("%s has no header: it needs a line with the column names neutral and stylized, separated by a tab", path)
	}
	return err
}

func findHeader(cells []string, needNeutral bool) (header, bool) {
	column := func(name string) int {
		return slices.IndexFunc(cells, func(cell string) bool { return strings.EqualFold(strings.Trim(cell, "\" \u00a0"), name) })
	}
	h := header{neutral: column("neutral"), stylized: column("stylized"), width: len(cells)}
	if h.stylized < 0 || needNeutral && h.neutral < 0 {
		return h, false
	}
	h.quoted = strings.HasPrefix(cells[h.stylized], `"`)
	return h, true
}

func (h header) row(place Place, cells []string, needNeutral bool) Row {
	row := Row{Place: place}
	if len(cells) <= max(h.neutral, h.stylized) || strings.TrimSpace(strings.Join(cells[min(h.width, len(cells)):], "")) != "" {
		row.Problem = fmt.Errorf("it has %d columns and the header has %d: look for a missing or stray tab", len(cells), h.width)
		return row
	}
	read := func(name string, column int) string {
		text := h.unquote(strings.TrimSpace(cells[column]))
		if err := schemas.CheckText(text); err != nil {
			row.Problem = cmp.Or(row.Problem, fmt.Errorf("column %s: %w", name, err))
		}
		return text
	}
	row.Stylized = read("stylized", h.stylized)
	if needNeutral {
		row.Neutral = read("neutral", h.neutral)
	}
	return row
}

var quotedCell = regexp.MustCompile(`^"(?:[^"]|"")*"$`)

// unquote undoes a spreadsheet's quoting, which a quoted header or doubled quotes give away.
// Otherwise a quotation mark is an ordinary character, as it is in dialogue.
func (h header) unquote(cell string) string {
	if quotedCell.MatchString(cell) && (h.quoted || strings.Contains(cell[1:len(cell)-1], `""`)) {
		return strings.TrimSpace(strings.ReplaceAll(cell[1:len(cell)-1], `""`, `"`))
	}
	return cell
}
