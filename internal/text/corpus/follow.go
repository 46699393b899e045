package corpus

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/idiolect/idiolect/internal/text/segment"
)

// Follower reads what is added to files. It may visit a row twice, but never part of one.
type Follower struct {
	Options Options
	Kind    Kind
	files   map[string]*followed
}

type followed struct {
	seen    fs.FileInfo
	settled bool    // whether it has been read since it stopped changing
	state   reading // as at offset
	offset  int64   // where a record starts, before which all have been visited
	told    int     // the last line whose problems have been reported
}

// Poll visits what is new in a file. One that was replaced or cut is read from its start.
func (f *Follower) Poll(path string, visit func(Row) error) error {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		delete(f.files, path)
		return nil
	} else if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if f.files == nil {
		f.files = map[string]*followed{}
	}
	at := f.files[path]
	quiet := at != nil && at.seen.Size() == info.Size() && at.seen.ModTime().Equal(info.ModTime())
	if at == nil || !os.SameFile(at.seen, info) || !quiet && info.Size() <= at.seen.Size() {
		at, quiet = &followed{}, false
		f.files[path] = at
	}
	done := quiet && at.settled
	if at.seen, at.settled = info, quiet; done || !quiet && at.state.oneShot {
		return nil
	}
	r := at.state
	if at.offset == 0 {
		r = reading{Options: f.Options, name: path, folder: folderOf(path), kind: f.Kind}
	}
	if r.growing, r.openAt = !quiet, 0; at.told > 0 {
		r.Note = nil
	}
	err = at.read(&r, file, quiet, visit)
	if !quiet && (r.oneShot || at.offset == 0) { // it may only be unfinished
		return nil
	}
	return err
}

// read holds the last row back while it may still grow.
func (at *followed) read(r *reading, file *os.File, quiet bool, visit func(Row) error) error {
	size, told := at.seen.Size(), at.told
	tail := make([]byte, min(size-at.offset, 16*sampleBytes))
	if _, err := file.ReadAt(tail, size-int64(len(tail))); err != nil {
		return err
	}
	pass := func(row Row) error {
		if row.Voice.Chat && !quiet { // its other speakers may be yet to come, and it is read again
			return nil
		} else if at.told = max(at.told, row.Line); row.Problem != nil && row.Line <= told {
			return nil
		}
		return visit(row)
	}
	var last *Row
	r.visit = func(row Row) (err error) {
		if last != nil {
			err = pass(*last)
		}
		last = &row
		return err
	}
	added := &counter{Reader: io.NewSectionReader(file, at.offset, size-at.offset)}
	if err := r.read(added); err != nil {
		return err
	}
	boundary := bytes.LastIndexByte(tail, '\n') + 1
	if r.layout == LayoutProse {
		boundary = afterBlankLine(tail)
	}
	if last != nil && (boundary == len(tail) && !r.oneShot || r.openAt > 0 ||
		quiet && (r.oneShot || last.Problem == nil && (r.Format == "jsonl" || segment.Finished(last.Stylized+last.Neutral)))) {
		if err := pass(*last); err != nil {
			return err
		}
	}
	at.state.oneShot = r.oneShot
	// A short file is read whole each time, since what it is may not show yet.
	whole := r.skipped + added.lines - bytes.Count(tail[boundary:], []byte("\n"))
	if !r.oneShot && size > sampleBytes && boundary > 0 && (r.openAt == 0 || r.openAt > whole) {
		r.skipped = whole
		at.state, at.offset = *r, size-int64(len(tail)-boundary)
	}
	return nil
}

func afterBlankLine(text []byte) (offset int) {
	for _, gap := range []string{"\n\n", "\n\r\n"} {
		if i := bytes.LastIndex(text, []byte(gap)); i >= 0 {
			offset = max(offset, i+len(gap))
		}
	}
	return offset
}
