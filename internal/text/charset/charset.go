// Package charset turns the bytes of a file into UTF-8, and back.
package charset

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gogs/chardet"
	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// evidence is the bytes at the start of a file that show its encoding.
const evidence = 512 << 10

// Text reads a file as UTF-8, without its byte order mark.
type Text struct {
	io.Reader
	Encoding string
	Marked   bool // whether it has such a mark
	codec    encoding.Encoding
}

// Check reports a name that is no encoding's.
func Check(name string) error {
	if _, err := htmlindex.Get(name); name != "" && err != nil {
		return fmt.Errorf("there is no encoding %q: give one such as utf-8, utf-16le, windows-1252 or gb18030", name)
	}
	return nil
}

// Open goes by the byte order mark, or else by the encoding that is given, or else by a guess, of which note is told. The name is for messages.
func Open(name string, raw io.Reader, given string, note func(string)) (*Text, error) {
	start, err := io.ReadAll(io.LimitReader(raw, evidence))
	if err != nil {
		return nil, err
	}
	t := new(Text)
	if _, t.Encoding, t.Marked = charset.DetermineEncoding(start, ""); !t.Marked {
		t.Encoding = given
	}
	if t.Encoding == "" {
		if t.Encoding, err = guess(start); err != nil {
			return nil, fmt.Errorf("%s %w", name, err)
		} else if t.Encoding != "utf-8" && note != nil {
			note(fmt.Sprintf("%s is not UTF-8, so it is read as %s; --encoding overrules that", name, t.Encoding))
		}
	}
	if t.codec, err = htmlindex.Get(t.Encoding); err != nil {
		return nil, Check(t.Encoding)
	}
	t.Encoding, _ = htmlindex.Name(t.codec) // of the many that it may be given by
	if t.codec == unicode.UTF8 {            // so that a bad byte spoils its row in the open
		t.codec = encoding.Nop
	}
	t.Reader = transform.NewReader(io.MultiReader(bytes.NewReader(start), raw), unicode.BOMOverride(t.codec.NewDecoder()))
	return t, nil
}

// guess is ICU's. It is not asked about UTF-8, which it takes for another encoding if the text is short or has one stray byte.
func guess(start []byte) (string, error) {
	if Binary(start) {
		return "", errors.New("is not a text file: save it as text, Markdown, HTML, EPUB, PDF or .docx, or give its --encoding")
	} else if mostlyUTF8(start) {
		return "utf-8", nil
	}
	// Of two that it finds as likely, either may come first.
	if found, _ := chardet.NewTextDetector().DetectAll(start); len(found) == 1 || len(found) > 1 && found[0].Confidence > found[1].Confidence {
		if codec, name := charset.Lookup(found[0].Charset); codec != nil {
			return name, nil
		}
	}
	return "", errors.New("is not UTF-8, and its encoding cannot be told: give its --encoding")
}

func mostlyUTF8(start []byte) bool {
	beyondASCII := slices.DeleteFunc(slices.Clone(start), func(b byte) bool { return b < utf8.RuneSelf })
	stray := len(start) - len(bytes.ToValidUTF8(start, nil))
	return 4*stray <= len(beyondASCII) || len(start) == evidence && stray < utf8.UTFMax // the last character may be cut
}

// Binary reports whether the start of a file is no text.
func Binary(start []byte) bool {
	controls := 0
	for _, b := range start {
		if b < '\t' || b > '\r' && b < ' ' && b != 0x1a && b != 0x1b {
			controls++
		}
	}
	return controls > 2+len(start)/100 || bytes.Count(start[:min(len(start), 512)], []byte{0}) > 1 ||
		bytes.HasPrefix(start, []byte("%PDF-")) || bytes.HasPrefix(start, []byte(`{\rtf`))
}

// Encode gives some text in the file's own encoding, unless that lacks one of its characters.
func (t *Text) Encode(text string) (raw string, ok bool) {
	if t.codec == encoding.Nop {
		return text, true
	}
	// The encoders of htmlindex write what they lack as references, which only decoding shows.
	raw, err := t.codec.NewEncoder().String(text)
	back, _ := t.codec.NewDecoder().String(raw)
	return raw, err == nil && back == text && !strings.ContainsRune(text, utf8.RuneError)
}
