package corpus

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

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

// decode returns UTF-8 without a byte order mark.
func (r *reading) decode(raw *bufio.Reader) (io.Reader, error) {
	sample, err := peek(raw)
	if err != nil {
		return nil, err
	}
	if bytes.HasPrefix(sample, []byte("\ufeff")) {
		sample, r.Encoding = sample[3:], "utf-8"
		_, _ = raw.Discard(3)
	}
	if wide := utf16Order(sample); wide != "" {
		r.Encoding, r.oneShot = wide, true
	} else if r.Encoding == "" && binary(sample) {
		return nil, fmt.Errorf("%s is not a text file: save it as text, Markdown, HTML or EPUB", r.name)
	}
	if r.Encoding == "" {
		return &undecided{r: r, raw: raw, line: r.skipped + 1}, nil
	}
	named, err := namedEncoding(r.Encoding)
	if err != nil {
		return nil, err
	}
	return transform.NewReader(raw, unicode.BOMOverride(named.NewDecoder())), nil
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

func binary(sample []byte) bool {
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
	r       *reading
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
	sample, err := peek(u.raw)
	if err != nil {
		return 0, err
	}
	switch u.r.Encoding = guessEncoding(sample); u.r.Encoding {
	case "":
		return 0, fmt.Errorf("%s: the text is not UTF-8, Windows-1252 or GB18030: name its encoding with --encoding", Place{u.r.name, u.line})
	case "utf-8":
	default:
		u.r.note("line %d is not UTF-8, so it is read as %s; --encoding overrules that", u.line, u.r.Encoding)
	}
	named, _ := namedEncoding(u.r.Encoding)
	u.decided = transform.NewReader(u.raw, named.NewDecoder())
	return u.decided.Read(p)
}

// guessEncoding returns nothing if the sample fits none well.
func guessEncoding(sample []byte) string {
	var high, invalid, crowded, common, spaced int
	for rest := sample; len(rest) > 0; {
		char, size := utf8.DecodeRune(rest)
		if rest = rest[size:]; char == utf8.RuneError && size == 1 {
			invalid++
		}
	}
	for i, b := range sample {
		if b >= utf8.RuneSelf {
			if high++; i >= 2 && sample[i-1] >= utf8.RuneSelf && sample[i-2] >= utf8.RuneSelf {
				crowded++
			}
		}
	}
	for i := 0; i+1 < len(sample); i++ {
		if lead := sample[i]; lead >= utf8.RuneSelf {
			// These rows of GB18030 hold punctuation and the commonest characters.
			if i++; sample[i] >= 0xa1 && (lead >= 0xa1 && lead <= 0xa3 || lead >= 0xb0 && lead <= 0xd7) {
				common += 2
			}
			if i+1 < len(sample) && sample[i+1] == ' ' { // Korean has the same bytes, and spaces
				spaced += 2
			}
		}
	}
	switch {
	case 4*invalid <= high:
		return "utf-8"
	case 4*common >= 3*high && 5*spaced < high:
		return "gb18030"
	case 5*crowded <= high:
		return "windows-1252"
	}
	return ""
}
