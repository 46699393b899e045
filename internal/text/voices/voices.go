// Package voices reads what people wrote or said out of their programs' files: chats, mail, subtitles, scripts and documents.
// Each format is a file of this package.
package voices

import (
	"context"
	"io"
	"io/fs"
	"iter"
	"path"
	"slices"
	"strings"
)

// Unnamed is the speaker of a turn that has none, in a format where others may.
const Unnamed = "(unnamed)"

// Omission is a kind of text that is left out on purpose.
type Omission string

// The kinds, as a summary counts them.
const (
	Quotation Omission = "quotations of other people"
	Signature Omission = "greetings and signatures"
	Code      Omission = "blocks of code"
	Notice    Omission = "notices, attachments and forwarded messages"
)

// Turn is what one person wrote or said at a time.
type Turn struct {
	At      int      // the line where it starts, or else the number of its message, cue, paragraph or page
	Speaker string   // empty where a file has one author
	Aliases []string // other names of the speaker
	// Text has blank lines between paragraphs, and any other line break is a wrap.
	// It is empty for what the speaker did not write, which is only counted.
	Text string
	// Omitted says what the text is without.
	Omitted []Omission
	// Problem, if set, says why this turn cannot be read. The others still can.
	Problem error
}

// Source is a file, alone or in an export.
type Source struct {
	io.Reader        // in UTF-8, unless the format is raw
	Sample    []byte // its start
	// Lines reads it in place of the Reader, whatever its line ends, and with plain spaces for those that do not break.
	// It just ends at a failure, which the source's owner reports. No later turn counts.
	Lines iter.Seq2[int, string]
	// Beside opens a file by its path from this one's folder.
	Beside func(name string) (io.ReadCloser, error)
	// Context is for work that goes on without reading.
	Context context.Context
}

// Format is a kind of file.
type Format struct {
	Name  string
	Means string // for a note to the user
	Chat  bool   // whether several speakers must not be mixed unasked
	Raw   bool   // whether it has encodings of its own
	// Headings is set where they are not marked, so that a short paragraph without a full stop is taken for one.
	Headings bool
	// Claims tells a file by its start.
	Claims func(sample []byte) bool
	// Marks are patterns of paths that all match in a folder or ZIP archive that is its export.
	// Parts are those of the export's files that hold words.
	Marks, Parts []string
	Read         func(source Source, visit func(Turn)) error
}

// formats are tried in this order.
var formats = []*Format{&pdf, &docx, &mail, &subtitles, &tweets, &telegram, &discord, &slack, &messenger, &messages, &whatsApp, &paged, &play}

// Names lists the formats.
func Names() (names []string) {
	for _, f := range formats {
		names = append(names, f.Name)
	}
	return names
}

// Named returns nil for a name that is no format's.
func Named(name string) *Format { return first(func(f *Format) bool { return f.Name == name }) }

var plainSpacing = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n", "\u00a0", " ")

func asLines(sample []byte) []byte { return []byte(plainSpacing.Replace(string(sample))) }

// Claiming returns the raw format, or the other one, that a sample is of, or nil.
func Claiming(sample []byte, raw bool) *Format {
	if !raw {
		sample = asLines(sample)
	}
	return first(func(f *Format) bool { return f.Raw == raw && f.Claims != nil && f.Claims(sample) })
}

func first(holds func(*Format) bool) *Format {
	if i := slices.IndexFunc(formats, holds); i >= 0 {
		return formats[i]
	}
	return nil
}

// Export returns the format whose export lies in a folder, or nil, and the files to read.
func Export(files fs.FS, folder string) (*Format, []string) {
	inside, err := fs.Sub(files, folder)
	if err != nil {
		return nil, nil
	}
	matching := func(patterns ...string) (names []string) {
		for _, pattern := range patterns {
			found, _ := fs.Glob(inside, pattern) // the patterns are well formed
			for _, name := range found {
				names = append(names, path.Join(folder, name))
			}
		}
		return names
	}
	format := first(func(f *Format) bool {
		return len(f.Marks) > 0 && !slices.ContainsFunc(f.Marks, func(mark string) bool { return len(matching(mark)) == 0 })
	})
	if format == nil {
		return nil, nil
	}
	return format, matching(format.Parts...)
}
