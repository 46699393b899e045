package corpus

import (
	"bufio"
	"encoding/xml"
	"fmt"
	"io"
	"net/url"
	"path"
	"slices"
	"strings"

	"golang.org/x/net/html/charset"

	"github.com/idiolect/idiolect/internal/text/scan"
)

const (
	containerFile, encryptionFile = "META-INF/container.xml", "META-INF/encryption.xml"
	// maxBookBytes bounds a book's chapters together. War and Peace has 4 MiB.
	maxBookBytes = 64 << 20
)

// epub reads a book's chapters in the order of its spine. A row's line is within its chapter.
func (r *reading) epub(a archive) error {
	chapters, err := r.chapters(a)
	if err == nil {
		err = a.check(chapters)
	}
	if err == nil && a.unpacked(chapters) > maxBookBytes {
		err = fmt.Errorf("%s has more than %d MiB of text, which is the limit of a book: unpack it, and give the folder", a.name, maxBookBytes>>20)
	}
	for i, given := 0, r.Encoding; err == nil && i < len(chapters); i++ {
		r.Encoding, r.aside = given, false // a chapter's footnotes end with it
		err = r.part(a, chapters[i], func(chapter *bufio.Reader) error {
			text, _, err := r.decoded(chapter)
			if err != nil {
				return err
			}
			return r.html(text)
		})
	}
	return err
}

func (r *reading) parse(a archive, name string, into any) error {
	return r.part(a, name, func(part *bufio.Reader) error {
		decoder := xml.NewDecoder(io.LimitReader(part, scan.MostBytes))
		decoder.CharsetReader = charset.NewReaderLabel
		if err := decoder.Decode(into); err != nil {
			return damaged(a.name, fmt.Errorf("%s: %w", name, err))
		}
		return nil
	})
}

func (r *reading) chapters(a archive) (names []string, _ error) {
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
	err := r.parse(a, containerFile, &container)
	if err == nil {
		err = r.parse(a, container.Root.Path, &content)
	}
	if err == nil && a.has(encryptionFile) {
		err = r.parse(a, encryptionFile, &encryption)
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
			return nil, fmt.Errorf("%s is encrypted: give a copy without DRM", a.name)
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
