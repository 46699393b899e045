package vectorstore

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
)

const startAgain = "move the folder away to start an empty store, and embed the sentences again"

// A journal is the embedded store's append-only file. Each frame is synced
// before the next is written, so a crash can tear only the last one.
type journal struct {
	file journalFile
	end  int64 // of the last intact frame
	torn bool  // whether the remains of a failed write may follow end
}

type journalFile interface {
	io.ReaderAt
	io.WriterAt
	io.Closer
	Sync() error
	Truncate(size int64) error
}

// openJournal calls put with each point in the file, oldest first.
func openJournal(path string, space Space, put func(*Point)) (*journal, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err = writeJournal(path, space, nil); err == nil {
			info, err = os.Stat(path)
		}
	}
	if err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	j := &journal{file: file}
	if err := j.replay(info.Size(), space, put); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return j, nil
}

func (j *journal) replay(size int64, space Space, put func(*Point)) error {
	if got, err := j.readHeader(size); err != nil {
		return err
	} else if got != space {
		return fmt.Errorf("it holds vectors of the embedder %s, not %s; go back to that embedder, or %s", got.describe(), space.describe(), startAgain)
	}
	for j.end < size {
		body, ok, err := j.readFrame(size)
		if err != nil {
			return err
		}
		if !ok {
			return j.dropTail(size)
		}
		if !decodePoints(body, space.Dimensions, put) {
			return j.damaged()
		}
		j.end += frameHeaderSize + int64(len(body))
	}
	// A process killed between a write and its sync leaves a whole frame that is
	// not on disk yet, and upserting those points again will write nothing.
	return j.file.Sync()
}

func (j *journal) readHeader(size int64) (none Space, _ error) {
	start := int64(len(journalMagic) + 4)
	head, err := j.read(0, min(start, size))
	if err != nil {
		return none, err
	}
	if size < start || string(head[:len(journalMagic)]) != journalMagic {
		return none, fmt.Errorf("%s is not an idiolect vector file; %s", journalName, startAgain)
	}
	switch version := byteOrder.Uint32(head[len(journalMagic):]); {
	case version > journalVersion:
		return none, fmt.Errorf("a newer idiolect wrote it (format %d, and this one reads %d); upgrade idiolect", version, journalVersion)
	case version != journalVersion:
		return none, j.damaged()
	}
	j.end = start
	body, intact, err := j.readFrame(size)
	if err != nil {
		return none, err
	}
	got, ok := decodeSpace(body)
	if !intact || !ok {
		return none, j.damaged()
	}
	j.end += frameHeaderSize + int64(len(body))
	return got, nil
}

// readFrame returns the body of the frame at j.end, and whether it is intact.
func (j *journal) readFrame(size int64) (body []byte, ok bool, err error) {
	header, err := j.read(j.end, min(frameHeaderSize, size-j.end))
	if err != nil {
		return nil, false, err
	}
	length, ok := frameSize(header)
	if !ok || length > size-j.end {
		return nil, false, nil
	}
	frame, err := j.read(j.end, length)
	body, ok = frameBody(frame)
	return body, ok, err
}

func (j *journal) read(offset, length int64) ([]byte, error) {
	data := make([]byte, length)
	_, err := j.file.ReadAt(data, offset)
	return data, err
}

// dropTail removes a broken last frame. An intact frame after a broken one
// cannot come from a crash, so then the file is refused and left as it is.
func (j *journal) dropTail(size int64) error {
	tail, err := j.read(j.end, size-j.end)
	if err != nil {
		return err
	}
	next, _ := frameSize(tail)
	for ; next < int64(len(tail)); next++ {
		if _, ok := frameBody(tail[next:]); ok {
			return j.damaged()
		}
	}
	slog.Warn("dropping an unfinished write at the end of the vector store", "bytes", len(tail))
	return j.truncate()
}

func (j *journal) damaged() error {
	return fmt.Errorf("%s is damaged at byte %d; restore it from a backup, or %s", journalName, j.end, startAgain)
}

func (j *journal) truncate() error {
	err := errors.Join(j.file.Truncate(j.end), j.file.Sync())
	j.torn = err != nil
	return err
}

// append makes points durable. After a failure, such as a full disk, the
// journal stays usable.
func (j *journal) append(points []*Point) error {
	if j.torn {
		if err := j.truncate(); err != nil {
			return err
		}
	}
	frame := encodePoints(points)
	_, err := j.file.WriteAt(frame, j.end)
	if err == nil {
		err = j.file.Sync()
	}
	if err != nil {
		return errors.Join(err, j.truncate())
	}
	j.end += int64(len(frame))
	return nil
}

func (j *journal) close() error { return j.file.Close() }

// writeJournal replaces the file at path in one step.
func writeJournal(path string, space Space, points []*Point) error {
	file, err := os.OpenFile(path+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(encodeHeader(space))
	for batch := range slices.Chunk(points, pointsPerFrame) {
		if err != nil {
			break
		}
		_, err = file.Write(encodePoints(batch))
	}
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	if err := os.Rename(file.Name(), path); err != nil {
		return err
	}
	dir := filepath.Dir(path)
	return errors.Join(syncFolder(dir), syncFolder(filepath.Dir(dir)))
}

func syncFolder(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
