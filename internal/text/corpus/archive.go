package corpus

import (
	"archive/zip"
	"bufio"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/idiolect/idiolect/internal/text/charset"
	"github.com/idiolect/idiolect/internal/text/scan"
	"github.com/idiolect/idiolect/internal/text/voices"
)

// maxPipedArchive bounds one that is not in a plain file, and so is copied to one.
const maxPipedArchive = 1 << 30

// archive is a ZIP file.
type archive struct {
	*zip.Reader
	name string
	size int64
}

// archive reads an EPUB, a Word document or a program's export.
func (r *reading) archive(raw io.Reader, unpacked io.Reader) error {
	if r.needsTable() {
		return fmt.Errorf("%s is an archive, not a table: save its sheet as CSV", r.name)
	}
	file, ok := raw.(*os.File)
	if magic := make([]byte, len(zipMagic)); ok {
		_, err := file.ReadAt(magic, 0)
		ok = err == nil && string(magic) == zipMagic
	}
	if !ok {
		var err error
		if file, err = os.CreateTemp("", "idiolect-*.zip"); err != nil {
			return err
		}
		defer func() { _, _ = file.Close(), os.Remove(file.Name()) }()
		if n, err := io.Copy(file, io.LimitReader(unpacked, maxPipedArchive)); err != nil {
			return err
		} else if n == maxPipedArchive {
			return fmt.Errorf("%s is over 1 GiB, the limit of a piped archive: name it as a file", r.name)
		}
	}
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	a := archive{name: r.name, size: size}
	if a.Reader, err = zip.NewReader(file, size); err != nil {
		return damaged(r.name, err)
	}
	if a.has(containerFile) {
		return r.epub(a)
	}
	return r.export(a)
}

// export reads the parts of an export that has a layout of its own, or else every chat and mailbox in the archive.
func (r *reading) export(a archive) error {
	format, parts := voices.Export(a, ".")
	if top, _ := fs.ReadDir(a, "."); format == nil && len(top) == 1 {
		format, parts = voices.Export(a, top[0].Name())
	}
	if format == nil {
		for _, f := range a.File {
			if slices.Contains([]string{"text", "json", "html", "mail"}, scan.ByEnding(f.Name).Read) && fs.ValidPath(f.Name) && !strings.HasPrefix(path.Base(f.Name), ".") {
				parts = append(parts, f.Name)
			}
		}
	}
	err, found := a.check(parts), format != nil
	for i, given := 0, r.Encoding; err == nil && i < len(parts); i++ {
		r.Encoding = given
		r.beside = func(name string) (io.ReadCloser, error) { return a.Open(path.Join(path.Dir(parts[i]), name)) }
		err = r.part(a, parts[i], func(text *bufio.Reader) error {
			sample, err := peek(text)
			f := format
			if f == nil {
				f = voices.Claiming(sample, true)
			}
			if err == nil && (f == nil || !f.Raw) && !charset.Binary(sample) {
				if text, sample, err = r.decoded(text); f == nil {
					f = voices.Claiming(sample, false)
				}
			}
			if err != nil || f == nil || format == nil && !f.Chat {
				return err
			}
			found = true
			return r.turns(f, text, sample)
		})
	}
	if err == nil && !found {
		return fmt.Errorf("%s is a ZIP archive, and no EPUB, Word document or export that idiolect knows: unpack it, or save the document as text", a.name)
	}
	return err
}

// check refuses an archive bomb before any of it is read. The reader holds each part to the size that it declares.
func (a archive) check(parts []string) error {
	if a.unpacked(parts) > float64(freeGrowth+mostGrowth*a.size) {
		return bomb(a.name)
	}
	return nil
}

func (a archive) unpacked(parts []string) (bytes float64) {
	for _, name := range parts {
		if info, err := fs.Stat(a, name); err == nil {
			bytes += float64(uint64(info.Size()))
		}
	}
	return bytes
}

func (r *reading) part(a archive, name string, read func(*bufio.Reader) error) error {
	part, err := a.Open(name)
	if err != nil {
		return damaged(a.name, err)
	}
	defer func() { _ = part.Close() }()
	return read(bufio.NewReaderSize(stoppable{&bounded{counter{Reader: part}, a.name, func() int64 { return a.size }}, r}, sampleBytes))
}

func (a archive) has(name string) bool {
	return slices.ContainsFunc(a.File, func(f *zip.File) bool { return f.Name == name })
}
