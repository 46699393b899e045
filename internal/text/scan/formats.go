// Package scan has the table of formats and one scanner for each, which reading and restyling share.
// A scanner accounts for every byte of its text, so that a file can be written back as it was.
package scan

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
)

// Format is a kind of file that its ending tells.
type Format struct {
	Read, Restyle string // its names for those, each empty where that is not done
	Endings       []string
	Columns       bool // whether it has columns or fields to choose from
}

// Formats is the table. Chats and plays have no endings of their own, and are told by their content.
var Formats = []Format{
	{"text", "text", []string{".txt", ".text"}, false},
	{"markdown", "markdown", []string{".md", ".markdown", ".mdx"}, false},
	{"html", "html", []string{".html", ".htm", ".xhtml"}, false},
	{"epub", "", []string{".epub"}, false},
	{"csv", "csv", []string{".csv"}, true},
	{"tsv", "tsv", []string{".tsv"}, true},
	{"json", "json", []string{".json"}, true},
	{"jsonl", "jsonl", []string{".jsonl", ".ndjson"}, true},
	{"", "po", []string{".po", ".pot"}, false},
	{"subtitles", "srt", []string{".srt"}, false},
	{"subtitles", "vtt", []string{".vtt"}, false},
	{"mail", "", []string{".mbox", ".eml"}, false},
	{"docx", "docx", []string{".docx"}, false},
	{"pdf", "", []string{".pdf"}, false},
}

// ByEnding is the zero Format for a file whose ending is not known.
func ByEnding(name string) Format {
	ending := strings.ToLower(filepath.Ext(name))
	if i := slices.IndexFunc(Formats, func(f Format) bool { return slices.Contains(f.Endings, ending) }); i >= 0 {
		return Formats[i]
	}
	return Format{}
}

// HasColumns takes either name of a format.
func HasColumns(name string) bool {
	return slices.ContainsFunc(Formats, func(f Format) bool { return f.Columns && f.Read == name })
}

// MostBytes bounds what is held whole: a line, a record, a JSON value or a run of HTML text.
const MostBytes = 16 << 20

// Fault is why a text cannot be scanned beyond a line, or at all if that is 0.
type Fault struct {
	Line    int
	Problem string // follows the name of the line or the file, and has its own remedy
}

func (f Fault) Error() string {
	if f.Line == 0 {
		return "it " + f.Problem
	}
	return fmt.Sprintf("line %d %s", f.Line, f.Problem)
}

// Refusal is the fault of a whole file.
func Refusal(format string, args ...any) error { return Fault{Problem: fmt.Sprintf(format, args...)} }

// Whole reads a file that cannot be taken in parts.
func Whole(file io.Reader, limit int) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(file, int64(limit)+1))
	if len(content) > limit {
		return nil, Refusal("is longer than %d MiB, the limit of its format: split it", limit>>20)
	}
	return content, err
}

func tooLong(line int) Fault {
	return Fault{line, fmt.Sprintf("is longer than %d MiB, the limit of a line or a record: split it", MostBytes>>20)}
}
