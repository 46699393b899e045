package main

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/idiolect/idiolect/internal/text/corpus"
)

// say writes a line for the person, apart from the results.
func say(format string, args ...any) { fmt.Fprintf(os.Stderr, format+"\n", args...) }

func jsonLines(out io.Writer) *json.Encoder {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return encoder
}

func writeJSON[T any](out io.Writer, items []T) error {
	encoder := jsonLines(out)
	for _, item := range items {
		if err := encoder.Encode(item); err != nil {
			return err
		}
	}
	return nil
}

func printJSON[T any](items ...T) error { return writeJSON(os.Stdout, items) }

func printTable[T any](rows [][]T) error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = corpus.Cell(fmt.Sprint(cell))
		}
		_, _ = fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	return table.Flush()
}

func money(amount float64) string { return fmt.Sprintf("%.4f", amount) }

func breakdown(counts map[string]int) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprint(counts[name], " ", name))
	}
	if len(parts) == 0 {
		return ""
	}
	return " (" + strings.Join(parts, ", ") + ")"
}
