package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/google/renameio/v2"

	"github.com/idiolect/idiolect/internal/telemetry/progress"
	"github.com/idiolect/idiolect/internal/text/document"
)

// notWritten matches the files that are for programs or lawyers, though their endings are those of documents.
var notWritten = regexp.MustCompile(`(?i)(?:^|/)(?:(?:node_modules|vendor|site-packages)/.*|(?:package|composer|bower|deno|manifest|renovate|vercel|[\w.-]*(?:config|lock|schema))[\w.-]*\.json|` +
	`(?:CMake\w+|requirements[\w.-]*|constraints|robots|runtime|security)\.txt|(?:licen[cs]e|copying|notice)[\w.-]*)$`)

// entry is a file, a link or a folder within the input.
type entry struct {
	name   string
	mode   fs.FileMode
	format string // empty unless it is a document
}

// folder goes on after a file that is at fault, and fails at the end. It copies what is no document, follows no link, and keeps each mode.
func (d *documents) folder(ctx context.Context) error {
	entries, size, err := d.list()
	if err != nil {
		return err
	}
	d.bar = progress.Share(os.Stderr, "restyling", size)
	inPlace := sameFile(d.input, d.output)
	var faults []error
	for _, e := range entries {
		from, to := filepath.Join(d.input, e.name), filepath.Join(d.output, e.name)
		write := func(write func(io.Writer) error) error {
			if d.output == "" {
				return write(io.Discard)
			}
			return replace(to, write, renameio.WithStaticPermissions(e.mode.Perm()))
		}
		switch {
		case e.format != "":
			err = d.member(from, func(options document.Options) error {
				return write(func(out io.Writer) error { return d.file(ctx, options, from, out) })
			})
		case inPlace || d.output == "":
			continue
		case e.mode.IsDir():
			if err := makeFolder(to, e); err != nil {
				return err
			}
			continue
		case e.mode.IsRegular():
			err = write(func(out io.Writer) error { return copyFile(out, from) })
		default:
			var target string
			if target, err = os.Readlink(from); err == nil {
				err = renameio.Symlink(target, to)
			}
		}
		if faults = append(faults, err); ctx.Err() != nil || d.total.Error != "" {
			return cmp.Or(ctx.Err(), err)
		}
	}
	if err := errors.Join(faults...); err != nil {
		return fmt.Errorf("%w\nThe other files are done", err)
	}
	return nil
}

// member takes all the strings of a JSON file that lacks the chosen field.
func (d *documents) member(name string, do func(document.Options) error) error {
	options := d.optionsFor(name)
	err := do(options)
	if errors.Is(err, document.ErrNoField) && document.FormatOf(name) == "json" {
		say("%s lacks that field, so all its strings are taken.", name)
		options.Columns, options.StyleColumn = nil, ""
		return do(options)
	}
	return err
}

func makeFolder(path string, e entry) error {
	if info, err := os.Lstat(path); err == nil && !info.IsDir() && e.name != "." {
		return fmt.Errorf("%s is a link or a file, where the input has a folder: remove it, or name another --output", path)
	}
	return os.MkdirAll(path, e.mode.Perm()|0o700)
}

func sameFile(a, b string) bool {
	first, _ := os.Stat(a)
	second, _ := os.Stat(b)
	return os.SameFile(first, second)
}

// list leaves out hidden files, Word's locks, and the output if that is inside the input. It notes the headings that the documents link to. The size is theirs.
func (d *documents) list() (entries []entry, size int64, err error) {
	inPlace := sameFile(d.input, d.output)
	err = fs.WalkDir(os.DirFS(d.input), ".", func(name string, found fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := found.Info()
		if err != nil {
			return err
		}
		e, path := entry{name: name, mode: info.Mode()}, filepath.Join(d.input, name)
		switch hidden := strings.HasPrefix(found.Name(), ".") || strings.HasPrefix(found.Name(), "~$"); {
		case name == ".":
		case found.IsDir() && (hidden || sameFile(path, d.output)):
			return fs.SkipDir
		case hidden || e.mode.Type()&^(fs.ModeDir|fs.ModeSymlink) != 0:
			return nil
		case found.IsDir() && d.output != "" && !inPlace && sameFile(filepath.Join(d.output, name), d.input):
			return fmt.Errorf("its folder %s would be written over the input itself: name another --output", name)
		case e.mode.IsRegular() && !notWritten.MatchString(name):
			if e.format = document.FormatOf(name); e.format != "" {
				size += info.Size()
			}
		}
		if entries = append(entries, e); e.format == "markdown" || e.format == "html" {
			text, _ := os.ReadFile(path) // an error comes again, when it is restyled
			d.Link(text)
		}
		return nil
	})
	if err != nil {
		return nil, 0, fmt.Errorf("cannot take the folder %s: %w", d.input, err)
	} else if size == 0 {
		return nil, 0, fmt.Errorf("found no document in %s: the formats are %s", d.input, strings.Join(document.Formats, ", "))
	}
	return entries, size, nil
}

func copyFile(out io.Writer, from string) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { _ = in.Close() }()
	_, err = io.Copy(out, in)
	return err
}
