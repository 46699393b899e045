package charset

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
)

// Decoded reads a file as UTF-8, and writes text back in the file's own encoding.
type Decoded struct {
	io.Reader
	file    File
	mark    []byte // of the byte order, until it is written
	guessed bool   // whether more than ASCII was written before the file had shown its encoding
}

// Open starts on what the file holds.
func (f File) Open(raw io.Reader) (d *Decoded, err error) {
	d = &Decoded{file: f}
	buffered := bufio.NewReaderSize(raw, SampleBytes)
	start, _ := buffered.Peek(3) // an error comes again
	for _, mark := range []string{"\ufeff", "\xff\xfe", "\xfe\xff"} {
		if bytes.HasPrefix(start, []byte(mark)) {
			d.mark = []byte(mark)
		}
	}
	d.Reader, _, err = f.Decode(buffered)
	return d, err
}

// Holds reports whether the encoding has all of a text's characters.
func (d *Decoded) Holds(text string) bool {
	_, err := d.encoded(text)
	return err == nil
}

func (d *Decoded) encoded(text string) (string, error) {
	named, _ := namedEncoding(*d.file.Encoding)
	if named == encoding.Nop {
		return text, nil
	}
	// The encoders of htmlindex write what they lack as references, which only decoding shows.
	raw, err := named.NewEncoder().String(text)
	if back, _ := named.NewDecoder().String(raw); err != nil || back != text || d.guessed || strings.ContainsRune(text, utf8.RuneError) {
		return "", fmt.Errorf("%s cannot be written back as %s: give its encoding, or convert it to UTF-8", d.file.Name, *d.file.Encoding)
	}
	return raw, nil
}

// Encode writes the next part of the file.
func (d *Decoded) Encode(out io.Writer, text string) error {
	raw, err := d.encoded(text)
	if err == nil {
		_, err = out.Write(append(d.mark, raw...))
	}
	d.mark, d.guessed = nil, d.guessed || *d.file.Encoding == "" && len(text) != utf8.RuneCountInString(text)
	return err
}
