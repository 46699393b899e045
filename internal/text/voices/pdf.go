package voices

import (
	"context"
	"errors"
	"io"
	"maps"
	"math"
	"slices"
	"strings"

	pdferrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/responses"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/idiolect/idiolect/internal/text/scan"
)

var pdf = Format{Name: "pdf", Means: "a PDF", Raw: true, Headings: true, Claims: all(`^%PDF-`), Read: readPDF}

const (
	mostPDF      = 256 << 20
	mostPDFPages = 10_000
	// PDFium runs as WebAssembly, with no files and this many pages of 64 KiB.
	pdfiumMemory = 1 << 14
	// A line in type that is this much larger than the body's is a heading, and one that is this much smaller is a note.
	larger, smaller = 1.15, 0.88
)

// compiled spares every PDF but the first some seconds.
var compiled = wazero.NewCompilationCache()

func readPDF(source Source, visit func(Turn)) error {
	file, err := scan.Whole(source, mostPDF)
	if err != nil {
		return err
	}
	pages, err := typeset(source.Context, file)
	if errors.Is(err, pdferrors.ErrPassword) {
		return scan.Refusal("is locked with a password: give a copy without one")
	} else if err != nil {
		return err
	}
	characters, blank := map[float64]int{}, 0
	for _, page := range pages {
		for _, line := range page {
			characters[line.size] += len(line.text)
		}
		if len(page) <= 1 { // a scanner may stamp a line
			blank++
		}
	}
	if len(characters) == 0 || len(pages) > 2 && blank == len(pages) {
		return scan.Refusal("has no text layer, as with a scan, whose pages are pictures: have a program for OCR add one")
	}
	body := slices.MaxFunc(slices.Sorted(maps.Keys(characters)), func(a, b float64) int { return characters[a] - characters[b] })
	var lines [][]printed
	for _, page := range pages {
		lines = append(lines, bodyLines(page, body))
	}
	authored(unpaged(lines), visit)
	return nil
}

// setLine is in points.
type setLine struct {
	text                    string
	size, left, right, base float64
}

func bodyLines(page []setLine, body float64) (lines []printed) {
	leading := math.Inf(1)
	for i := 1; i < len(page); i++ {
		if drop := page[i-1].base - page[i].base; drop > 0.9*body {
			leading = min(leading, drop)
		}
	}
	var last setLine
	for _, line := range page {
		if line.size <= larger*body && line.size >= smaller*body {
			indent := line.left - last.left
			opens := last.base-line.base > 1.3*leading || indent > 0.7*body && indent < 6*body
			lines, last = append(lines, printed{line.text, opens}), line
		}
	}
	return lines
}

func typeset(ctx context.Context, file []byte) (pages [][]setLine, err error) {
	runtime := wazero.NewRuntimeConfig().WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
		WithMemoryLimitPages(pdfiumMemory).WithCloseOnContextDone(true).WithCompilationCache(compiled)
	pool, err := webassembly.Init(webassembly.Config{Context: ctx, MaxTotal: 1, RuntimeConfig: runtime, FSConfig: wazero.NewFSConfig(), Stdout: io.Discard, Stderr: io.Discard})
	if err != nil {
		return nil, err
	}
	defer func() { _ = pool.Close() }()
	engine, err := pool.GetInstanceWithContext(ctx)
	if err != nil {
		return nil, err
	}
	document, err := engine.OpenDocument(&requests.OpenDocument{File: &file})
	if err != nil {
		return nil, err
	}
	count, err := engine.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: document.Document})
	if err != nil {
		return nil, err
	} else if count.PageCount > mostPDFPages {
		return nil, scan.Refusal("has more than %d pages, which is the limit: split it", mostPDFPages)
	}
	for index, size := 0, 0; index < count.PageCount; index++ {
		page, err := engine.GetPageTextStructured(&requests.GetPageTextStructured{
			Page: requests.Page{ByIndex: &requests.PageByIndex{Document: document.Document, Index: index}},
			Mode: requests.GetPageTextStructuredModeChars, CollectFontInformation: true,
		})
		if err != nil {
			return nil, err
		} else if size += len(page.Chars); size > mostDocument {
			return nil, errLongDocument
		}
		pages = append(pages, linesOf(page.Chars))
	}
	return pages, nil
}

// linesOf goes by where characters stand, since PDFium also breaks a line at a footnote's mark, and not after a hyphen.
func linesOf(characters []*responses.GetPageTextStructuredChar) (lines []setLine) {
	var line setLine
	var text, raised strings.Builder
	lower := func() {
		if !Footnote(text.String(), raised.String()) {
			text.WriteString(raised.String())
		}
		raised.Reset()
	}
	end := func() {
		if lower(); strings.TrimSpace(text.String()) != "" {
			line.text = strings.Join(strings.Fields(text.String()), " ")
			lines = append(lines, line)
		}
		text.Reset()
	}
	for _, c := range characters {
		box, size := c.PointPosition, math.Round(2*c.FontInformation.RenderedSize)/2
		if c.Text == "\r" || c.Text == "\n" {
			continue
		} else if strings.TrimSpace(c.Text) == "" {
			lower()
			text.WriteString(" ")
			continue
		}
		if text.Len() == 0 || box.Right < line.right-2*line.size || box.Top < line.base-line.size/4 {
			end()
			line = setLine{size: size, left: box.Left, right: box.Right, base: box.Bottom}
		}
		if size < smaller*line.size && box.Bottom > line.base+line.size/5 {
			raised.WriteString(c.Text)
			continue
		}
		if lower(); box.Left > line.right+line.size/4 {
			text.WriteString(" ")
		}
		if text.WriteString(glyphs.Replace(c.Text)); text.Len() < 4 || strings.Contains("aceimnorstuvwxz", c.Text) { // these stand on the line
			line.size, line.base = size, box.Bottom
		}
		line.right = box.Right
	}
	end()
	return lines
}

// glyphs undoes ligatures, and PDFium's marks for a hyphen at the end of a line.
var glyphs = strings.NewReplacer("\x02", "-", "\ufffe", "-", "ﬀ", "ff", "ﬁ", "fi", "ﬂ", "fl", "ﬃ", "ffi", "ﬄ", "ffl")
