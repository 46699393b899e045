package document

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/idiolect/idiolect/internal/text/scan"
)

// apartStyle is that of somebody else's words, of code, or of what Word makes itself.
var apartStyle = regexp.MustCompile(`(?i)quot|^block ?text|^toc|^index|^bibliography|code|preformatted|^verbatim`)

// word restyles the body of a Word document. Each change is a tracked one, and every other part of the file is copied.
func word(p *pass, in io.Reader, out io.Writer) error {
	file, err := scan.Whole(in, scan.MostWord)
	if err != nil {
		return err
	}
	archive, err := zip.NewReader(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		return errors.New("it is no Word document, or has a password: save it as .docx, without one")
	}
	var styles map[string]string
	if part, err := readPart(archive, "word/styles.xml"); err == nil {
		styles = scan.WordStyles(bytes.NewReader(part))
	}
	copied, found := zip.NewWriter(out), false
	for _, entry := range archive.File {
		if body, _ := path.Match("word/document*.xml", entry.Name); !body {
			if err := copied.Copy(entry); err != nil {
				return err
			}
			continue
		}
		source, err := readPart(archive, entry.Name)
		if err != nil {
			return err
		}
		b := wordBody{source: string(source), styles: styles}
		if b.lastID, err = scan.Word(b.source, b.paragraph); err != nil {
			return fmt.Errorf("its %s cannot be read (%w): open it in Word, and save it again", entry.Name, err)
		}
		for batch := range slices.Chunk(b.parts, batchPassages) {
			if p.rewritten(batch, func(string) bool { return true }); p.err != nil {
				return p.err
			}
		}
		to, err := copied.CreateHeader(&zip.FileHeader{Name: entry.Name, Method: zip.Deflate, Modified: entry.Modified})
		if found = true; err != nil {
			return err
		} else if _, err := io.WriteString(to, b.edited()); err != nil {
			return err
		}
	}
	if !found {
		return errors.New("it is an archive without a Word document's text: save it as .docx")
	}
	return copied.Close()
}

func readPart(archive fs.FS, name string) ([]byte, error) {
	part, err := archive.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = part.Close() }()
	return scan.Whole(part, scan.MostWord)
}

// wordBody is the XML of a document's text.
type wordBody struct {
	source  string
	styles  map[string]string
	lastID  int
	parts   []part
	changed []*wordText
}

// wordText is a part of a paragraph, whose Text is as the model sees it.
type wordText struct {
	scan.WordText
	at    int // in its paragraph's text
	fixed bool
	edits []wordEdit
}

func (b *wordBody) apart(style string) bool {
	return apartStyle.MatchString(cmp.Or(b.styles[style], style))
}

// paragraph shows links, fields and code to the model as Markdown's code, which no rewrite changes.
func (b *wordBody) paragraph(g scan.WordParagraph) error {
	kept := func(i int) bool { return i >= 0 && i < len(g.Texts) && (g.Texts[i].Made || b.apart(g.Texts[i].Style)) }
	var joined strings.Builder
	var texts []*wordText
	for i, t := range g.Texts {
		if kept(i) && !kept(i-1) {
			t.Text = "`" + t.Text
		}
		if kept(i) && !kept(i+1) {
			t.Text += "`"
		}
		texts = append(texts, &wordText{WordText: t, at: joined.Len(), fixed: kept(i) || t.To == 0})
		joined.WriteString(t.Text)
	}
	if text := joined.String(); !b.apart(g.Style) && isProse(text) {
		b.parts = append(b.parts, part{texts: []string{text}, write: func(rewrites []string) (string, bool) {
			return "", !g.Tracked && b.track(texts, text, rewrites[0]) // earlier changes would be lost among ours
		}})
	}
	return nil
}

func (b *wordBody) edited() string {
	slices.SortFunc(b.changed, func(x, y *wordText) int { return x.From - y.From })
	var text strings.Builder
	at := 0
	for _, t := range b.changed {
		text.WriteString(b.source[at:t.From] + b.marked(t))
		at = t.To
	}
	return text.String() + b.source[at:]
}
