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
	Status            string // a demonstration's, if the file says
	// Problem, if set, says why this row cannot be used. The others still can.
	Problem error
}

// needs are the columns that a reader cannot do without, and whether it reads the status.
type needs struct{ neutral, stylized, status bool }

// structured are the endings of files whose lines are not sentences.
var structured = []string{".csv", ".json", ".html", ".htm", ".xml"}

// Sentences visits each line of a text file, or the stylized column of a file of pairs.
func Sentences(path string, visit func(Row) error) error {
	return linesOrTable(path, needs{stylized: true}, visit)
}

// Cases visits each line of a text file as a neutral side, or each row of a file of pairs, whose stylized column may be missing.
func Cases(path string, visit func(Row) error) error {
	return linesOrTable(path, needs{neutral: true}, visit)
}

// Pairs visits each row of JSON Lines, or of a tab-separated file with a header, that has a neutral and a stylized side.
func Pairs(path string, visit func(Row) error) error {
	return table(path, needs{neutral: true, stylized: true}, visit)
}

// Demonstrations is Pairs for a file that may have a status column.
func Demonstrations(path string, visit func(Row) error) error {
	return table(path, needs{true, true, true}, visit)
}

func linesOrTable(path string, need needs, visit func(Row) error) error {
	switch extension := strings.ToLower(filepath.Ext(path)); {
	case slices.Contains(structured, extension):
		return fmt.Errorf("%s: %s files cannot be read: give plain text with one sentence a line, TSV or JSON Lines", path, extension)
	case extension == ".tsv" || extension == ".jsonl":
		return table(path, need, visit)
	}
	var columns *header // a file of any name that starts with a header of several columns is a table
	first := true
	return eachLine(path, func(place Place, line string) error {
		cells := strings.Split(line, "\t")
		found, isHeader := findHeader(cells, need)
		if isHeader = isHeader && len(cells) > 1 && (first || columns != nil); isHeader {
			columns = &found
		}
		switch first = false; {
		case isHeader:
			return nil
		case columns != nil:
			return visit(columns.row(place, cells, need))
		}
		text := strings.TrimSpace(line)
		row := Row{Place: place, Stylized: text, Problem: schemas.CheckText(text)}
		if need.neutral {
			row.Neutral, row.Stylized = text, ""
		}
		return visit(row)
	})
}

// header is where the columns are.
type header struct {
	neutral, stylized, status, width int
	quoted                           bool
}

func table(path string, need needs, visit func(Row) error) error {
	var columns *header
	var above []Place
	isJSON := strings.EqualFold(filepath.Ext(path), ".jsonl")
	err := eachLine(path, func(place Place, line string) error {
		if isJSON = isJSON || columns == nil && above == nil && strings.HasPrefix(strings.TrimSpace(line), "{"); isJSON {
			return visit(jsonRow(place, line, need))
		}
		cells := strings.Split(line, "\t")
		found, isHeader := findHeader(cells, need)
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
		return visit(columns.row(place, cells, need))
	})
	if err == nil && columns == nil && !isJSON {
		return fmt.Errorf("%s has no header: it needs a line with the column names neutral and stylized, separated by a tab, or else a JSON object on each line", path)
	}
	return err
}

func findHeader(cells []string, need needs) (header, bool) {
	column := func(name string) int {
		return slices.IndexFunc(cells, func(cell string) bool { return strings.EqualFold(strings.Trim(cell, "\" \u00a0"), name) })
	}
	h := header{neutral: column("neutral"), stylized: column("stylized"), status: column("status"), width: len(cells)}
	if need.stylized && h.stylized < 0 || need.neutral && h.neutral < 0 {
		return h, false
	}
	h.quoted = strings.HasPrefix(cells[max(h.neutral, h.stylized)], `"`)
	return h, true
}

func (h header) row(place Place, cells []string, need needs) Row {
	if len(cells) <= max(h.neutral, h.stylized) || strings.TrimSpace(strings.Join(cells[min(h.width, len(cells)):], "")) != "" {
		return Row{Place: place, Problem: fmt.Errorf("it has %d columns and the header has %d: look for a missing or stray tab", len(cells), h.width)}
	}
	read := func(column int) string {
		if column < 0 || column >= len(cells) {
			return ""
		}
		return h.unquote(strings.TrimSpace(cells[column]))
	}
	return need.row(place, read(h.neutral), read(h.stylized), read(h.status))
}

var statuses = map[string]string{
	"": "", schemas.ReviewDraft: schemas.ReviewDraft, "draft": schemas.ReviewDraft,
	schemas.ReviewApproved: schemas.ReviewApproved, "approve": schemas.ReviewApproved,
	schemas.ReviewRejected: schemas.ReviewRejected, "reject": schemas.ReviewRejected,
}

func (need needs) row(place Place, neutral, stylized, status string) Row {
	row := Row{Place: place, Stylized: stylized}
	check := func(name, text string) {
		if err := schemas.CheckText(text); err != nil {
			row.Problem = cmp.Or(row.Problem, fmt.Errorf("column %s: %w", name, err))
		}
	}
	if known := false; need.status {
		if row.Status, known = statuses[strings.ToLower(strings.TrimSpace(status))]; !known {
			row.Problem = fmt.Errorf("column status: %.40q is not approved, rejected or model-written", status)
		}
	}
	if need.stylized || stylized != "" {
		check("stylized", stylized)
	}
	if need.neutral {
		if row.Neutral = neutral; row.Status != schemas.ReviewRejected || neutral != "" {
			check("neutral", neutral)
		}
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
