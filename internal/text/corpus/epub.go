package corpus

import (
	"archive/zip"
	"bufio"
	"encoding/xml"
	"fmt"
	"io"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/net/html/charset"
)

// maxBookBytes bounds an EPUB that is not in a plain file, and so is copied to one.
const maxBookBytes = 1 << 30

// book is an EPUB, all of whose parts count towards one bound.
type book struct {
	*zip.Reader
	bounded
}

// epub reads a book's chapters in the order of its spine. A row's line is within its chapter.
func (r *reading) epub(raw io.Reader, unpacked io.Reader) error {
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
		if file, err = os.CreateTemp("", "idiolect-*.epub"); err != nil {
			return err
		}
		defer func() { _, _ = file.Close(), os.Remove(file.Name()) }()
		if n, err := io.Copy(file, io.LimitReader(unpacked, maxBookBytes)); err != nil {
			return err
		} else if n == maxBookBytes {
			return fmt.Errorf("%s is over 1 GiB, the limit of a piped book: name it as a file", r.name)
		}
	}
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	b := book{bounded: bounded{name: r.name, packed: func() int64 { return size }}}
	if b.Reader, err = zip.NewReader(file, size); err != nil {
		return damaged(r.name, err)
	}
	chapters, err := b.chapters()
	for i := 0; err == nil && i < len(chapters); i++ {
		r.aside = false // a chapter's footnotes end with it
		err = b.with(chapters[i], func(chapter io.Reader) error {
			text, err := r.decode(bufio.NewReaderSize(chapter, sampleBytes))
			if err != nil {
				return err
			}
			return r.html(text)
		})
	}
	return err
}

func (b *book) with(name string, read func(io.Reader) error) error {
	part, err := b.Open(name)
	if err != nil {
		return damaged(b.name, err)
	}
	defer func() { _ = part.Close() }()
	b.counter.Reader = part
	return read(&b.bounded)
}

func (b *book) parse(name string, into any) error {
	return b.with(name, func(part io.Reader) error {
		decoder := xml.NewDecoder(io.LimitReader(part, maxRecordBytes))
		decoder.CharsetReader = charset.NewReaderLabel
		if err := decoder.Decode(into); err != nil {
			return damaged(b.name, fmt.Errorf("%s: %w", name, err))
		}
		return nil
	})
}

func (b *book) has(name string) bool {
	return slices.ContainsFunc(b.File, func(f *zip.File) bool { return f.Name == name })
}

func (b *book) chapters() (names []string, _ error) {
	const containerFile, encryptionFile = "META-INF/container.xml", "META-INF/encryption.xml"
	if !b.has(containerFile) {
		return nil, fmt.Errorf("%s is a ZIP archive and no EPUB: unpack it, or save the document as text", b.name)
	}
	var container struct {
		Root struct {
			Path string `xml:"full-path,attr"`
		} `xml:"rootfiles>rootfile"`
	}
	var content struct {
		Items []struct {
			ID         string `xml:"id,attr"`
			Link       string `xml:"href,attr"`
			Type       string `xml:"media-type,attr"`
			Properties string `xml:"properties,attr"`
		} `xml:"manifest>item"`
		Spine []struct {
			ID     string `xml:"idref,attr"`
			Linear string `xml:"linear,attr"`
		} `xml:"spine>itemref"`
	}
	var encryption struct {
		Parts []struct {
			Link string `xml:"URI,attr"`
		} `xml:"EncryptedData>CipherData>CipherReference"`
	}
	err := b.parse(containerFile, &container)
	if err == nil {
		err = b.parse(container.Root.Path, &content)
	}
	if err == nil && b.has(encryptionFile) {
		err = b.parse(encryptionFile, &encryption)
	}
	pages := map[string]string{}
	for _, item := range content.Items {
		if strings.Contains(item.Type, "html") && !slices.Contains(strings.Fields(item.Properties), "nav") {
			pages[item.ID] = resolve(path.Dir(container.Root.Path), item.Link)
		}
	}
	for _, entry := range content.Spine {
		if name := pages[entry.ID]; name != "" && entry.Linear != "no" {
			names = append(names, name)
			delete(pages, entry.ID)
		}
	}
	for _, part := range encryption.Parts {
		if slices.Contains(names, resolve(".", part.Link)) {
			return nil, fmt.Errorf("%s is encrypted: give a copy without DRM", b.name)
		}
	}
	return names, err
}

func resolve(folder, link string) string {
	if plain, err := url.PathUnescape(link); err == nil {
		link = plain
	}
	return path.Join(folder, link)
}
