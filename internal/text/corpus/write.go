package corpus

import (
	"encoding/csv"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"

	"github.com/idiolect/idiolect/internal/text/prose"
)

// Writers has a function for each format that spreadsheets and data tools read. The first row names the columns.
var Writers = map[string]func(io.Writer, [][]string) error{"csv": writeCSV, "tsv": writeTSV, "parquet": writeParquet}

// formula is what a spreadsheet would run. It also matches a guarded cell, so that the reader can always take one mark off.
var formula = regexp.MustCompile(`^'*[=+\-@]`)

func writeCSV(out io.Writer, rows [][]string) error {
	foreign := func(cell string) bool { return utf8.RuneCountInString(cell) != len(cell) }
	if slices.ContainsFunc(rows, func(row []string) bool { return slices.ContainsFunc(row, foreign) }) {
		if _, err := io.WriteString(out, "\ufeff"); err != nil { // without which Excel takes a local encoding
			return err
		}
	}
	return separated(out, rows, ',', strings.TrimSpace)
}

func writeTSV(out io.Writer, rows [][]string) error { return separated(out, rows, '\t', Cell) }

func defused(cell string) string {
	if formula.MatchString(cell) {
		return "'" + cell
	}
	return cell
}

func separated(out io.Writer, rows [][]string, separator rune, prepare func(string) string) error {
	writer := csv.NewWriter(out)
	writer.Comma = separator
	for _, row := range rows {
		if err := writer.Write(prose.Each(prose.Each(row, prepare), defused)); err != nil {
			return err
		}
	}
	writer.Flush()
	return writer.Error()
}

func writeParquet(out io.Writer, rows [][]string) error {
	columns := parquet.Group{}
	for _, name := range rows[0] {
		columns[name] = parquet.String()
	}
	writer := parquet.NewGenericWriter[map[string]any](out, parquet.NewSchema("idiolect", columns), parquet.Compression(&parquet.Snappy))
	for _, row := range rows[1:] {
		record := map[string]any{}
		for i, name := range rows[0] {
			record[name] = row[i]
		}
		if _, err := writer.Write([]map[string]any{record}); err != nil {
			return err
		}
	}
	return writer.Close()
}
