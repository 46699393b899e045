package main

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/google/renameio/v2"

	"github.com/idiolect/idiolect/internal/text/corpus"
)

// say writes a line for the person, apart from the results.
func say(format string, args ...any) { fmt.Fprintf(os.Stderr, format+"\n", args...) }

func sayNote(note string) { say("%s", note) }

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

func buffered(file io.Writer, write func(io.Writer) error) error {
	out := bufio.NewWriter(file)
	if err := write(out); err != nil {
		return err
	}
	return out.Flush()
}

// writeTo replaces a file only with a whole one. An empty path is standard output.
func writeTo(path string, write func(io.Writer) error, mode ...renameio.Option) error {
	if path == "" {
		return buffered(os.Stdout, write)
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() { // such as a pipe
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return errors.Join(buffered(file, write), file.Close())
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return replace(path, write, append([]renameio.Option{renameio.WithPermissions(0o666), renameio.WithExistingPermissions()}, mode...)...)
}

// replace does not follow a link that stands at the path.
func replace(path string, write func(io.Writer) error, mode ...renameio.Option) error {
	file, err := renameio.NewPendingFile(path, append(mode, renameio.WithTempDir(filepath.Dir(path)))...)
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, cmp.Or(errors.Unwrap(err), err))
	}
	defer func() { _ = file.Cleanup() }()
	if err := buffered(file, write); err != nil {
		return err
	}
	return file.CloseAtomicallyReplace()
}

func money(amount float64) string { return fmt.Sprintf("%.4f", amount) }

func counted(counts map[string]int, between string) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprint(counts[name], " ", name))
	}
	return strings.Join(parts, between)
}

func breakdown(counts map[string]int) string {
	if len(counts) == 0 {
		return ""
	}
	return " (" + counted(counts, ", ") + ")"
}
