// Package charset turns the bytes of a file into UTF-8, and back.
package charset

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gogs/chardet"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// SampleBytes is the start of a file that shows what it is. A reader must buffer that much.
const SampleBytes = 64 << 10

// Peek returns the sample, which is short only at the end of the text.
func Peek(text *bufio.Reader) ([]byte, error) {
	sample, err := text.Peek(SampleBytes)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return sample, err
}

// File is what is known of the bytes.
type File struct {
	Name string // for messages
	// Encoding is empty until it is given or the bytes show it, and is then set.
	Encoding *string
	Skipped  int          // the lines before the reader's first
	Note     func(string) // is told of a guess, if set
}

// Check reports a name that is no encoding's.
func Check(name string) error {
	_, err := namedEncoding(name)
	return err
}

// namedEncoding leaves UTF-8 alone, so that a bad byte spoils its row in the open.
func namedEncoding(name string) (encoding.Encoding, error) {
	named, err := htmlindex.Get(name)
	if name == "" || named == unicode.UTF8 {
		return encoding.Nop, nil
	} else if err != nil {
		return nil, fmt.Errorf("there is no encoding %q: give one such as utf-8, utf-16le, windows-1252 or gb18030", name)
	}
	return named, nil
}

// Decode returns UTF-8 without a byte order mark. Wide says that the bytes are UTF-16, which can only be read from its start.
func (f File) Decode(raw *bufio.Reader) (_ io.Reader, wide bool, _ error) {
	sample, err := Peek(raw)
	if err != nil {
		return nil, false, err
	}
	if bytes.HasPrefix(sample, []byte("\ufeff")) {
		sample, *f.Encoding = sample[3:], "utf-8"
		_, _ = raw.Discard(3)
	}
	if order := utf16Order(sample); order != "" {
		*f.Encoding, wide = order, true
	} else if *f.Encoding == "" && Binary(sample) {
		return nil, false, fmt.Errorf("%s is not a text file: save it as text, Markdown, HTML, EPUB, PDF or .docx", f.Name)
	}
	if *f.Encoding == "" {
		return &undecided{File: f, raw: raw, line: f.Skipped + 1}, false, nil
	}
	named, err := namedEncoding(*f.Encoding)
	if err != nil {
		return nil, false, err
	}
	return transform.NewReader(raw, unicode.BOMOverride(named.NewDecoder())), wide, nil
}

// utf16Order goes by the byte order mark, or else by the zero bytes of Latin letters.
func utf16Order(sample []byte) string {
	var zeros [2]int
	for i, b := range sample {
		if b == 0 {
			zeros[i%2]++
		}
	}
	switch many := len(sample) / 4; {
	case bytes.HasPrefix(sample, []byte("\xff\xfe\x00\x00")): // UTF-32
	case bytes.HasPrefix(sample, []byte("\xff\xfe")), zeros[1] > many && zeros[0] <= zeros[1]/100:
		return "utf-16le"
	case bytes.HasPrefix(sample, []byte("\xfe\xff")), zeros[0] > many && zeros[1] <= zeros[0]/100:
		return "utf-16be"
	}
	return ""
}

// Binary reports whether the start of a file is no text.
func Binary(sample []byte) bool {
	controls := 0
	for _, b := range sample {
		if b < '\t' || b > '\r' && b < ' ' && b != 0x1a && b != 0x1b {
			controls++
		}
	}
	return controls > 2+len(sample)/100 || bytes.Count(sample[:min(len(sample), 512)], []byte{0}) > 1 ||
		bytes.HasPrefix(sample, []byte("%PDF-")) || bytes.HasPrefix(sample, []byte(`{\rtf`))
}

// undecided passes ASCII on, and chooses an encoding at the first byte that is not.
type undecided struct {
	File
	raw     *bufio.Reader
	line    int
	decided io.Reader
}

func (u *undecided) Read(p []byte) (int, error) {
	if u.decided != nil {
		return u.decided.Read(p)
	}
	if _, err := u.raw.Peek(1); err != nil {
		return 0, err
	}
	ahead, _ := u.raw.Peek(min(len(p), u.raw.Buffered()))
	if high := slices.IndexFunc(ahead, func(b byte) bool { return b >= utf8.RuneSelf }); high != 0 {
		if high > 0 {
			ahead = ahead[:high]
		}
		u.line += bytes.Count(ahead, []byte("\n"))
		return u.raw.Read(p[:len(ahead)])
	}
	sample, err := Peek(u.raw)
	if err != nil {
		return 0, err
	}
	if *u.Encoding = "utf-8"; !mostlyUTF8(sample) {
		if *u.Encoding = detect(sample); u.Note != nil {
			u.Note(fmt.Sprintf("%s: line %d is not UTF-8, so it is read as %s; --encoding overrules that", u.Name, u.line, *u.Encoding))
		}
	}
	named, _ := namedEncoding(*u.Encoding)
	u.decided = transform.NewReader(u.raw, named.NewDecoder())
	return u.decided.Read(p)
}

// mostlyUTF8 lets a stray byte spoil its own row, and not the whole file.
func mostlyUTF8(sample []byte) bool {
	beyondASCII := slices.DeleteFunc(slices.Clone(sample), func(b byte) bool { return b < utf8.RuneSelf })
	return 4*(len(sample)-len(bytes.ToValidUTF8(sample, nil))) <= len(beyondASCII)
}

// noEvidence is ICU's confidence in a multi-byte encoding that a short sample merely fits.
const noEvidence = 10

// detect names the likeliest encoding of a sample that starts beyond ASCII, by ICU's statistics.
// A few words can favour any by chance, so English's has a head start, or Chinese's if they start as its characters do.
func detect(sample []byte) string {
	usual, headStart := "windows-1252", 5+600/len(sample)
	if len(sample) > 1 && min(sample[0], sample[1]) > 0xa0 {
		usual, headStart = "gb18030", 5
	}
	results, _ := chardet.NewTextDetector().DetectAll(sample)
	best, most := "windows-1252", noEvidence
	for _, r := range slices.SortedFunc(slices.Values(results), func(a, b chardet.Result) int { return cmp.Compare(a.Charset, b.Charset) }) {
		known, err := htmlindex.Get(strings.Replace(r.Charset, "GB-", "GB", 1))
		if err != nil || known == unicode.UTF8 {
			continue
		}
		name, _ := htmlindex.Name(known)
		if name == usual {
			r.Confidence += headStart
		}
		if r.Confidence > most {
			best, most = name, r.Confidence
		}
	}
	return best
}
