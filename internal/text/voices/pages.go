package voices

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/idiolect/idiolect/internal/text/hyphens"
	"github.com/idiolect/idiolect/internal/text/scan"
	"github.com/idiolect/idiolect/internal/text/segment"
)

// paged is text with a form feed after each page, as programs that convert PDF write it.
var paged = Format{
	Name: "pages", Means: "text in pages", Headings: true,
	Claims: func(sample []byte) bool { return bytes.Count(sample, []byte("\n\f")) > 1 },
	Read: func(source Source, visit func(Turn)) error {
		text, err := scan.Whole(source, mostDocument)
		if err != nil {
			return err
		}
		var pages [][]printed
		for page := range strings.SplitSeq(string(text), "\f") {
			var lines []printed
			gap := false
			for line := range strings.Lines(page) {
				if line = strings.TrimSpace(line); line != "" {
					lines = append(lines, printed{line, gap})
				}
				gap = line == ""
			}
			pages = append(pages, lines)
		}
		authored(unpaged(pages), visit)
		return nil
	},
}

// printed is a line of a page.
type printed struct {
	text  string
	opens bool // whether an indent or a gap sets it off from the one before
}

const (
	// margin is the lines at either end of a page that may be its number or a running head.
	margin = 2
	// nearby is the pages within which a running head comes again.
	nearby = 2
)

var pageNumber = regexp.MustCompile(`^[-–—\[( ]*(?:(?i:page|p\.|seite) *)?(?:\d{1,4}|[ivxl]{1,6})(?: *(?:of|/|von) *\d+)?[-–—\]) ]*$`)

// unpaged returns the paragraphs of some pages, without their numbers and running heads.
func unpaged(pages [][]printed) (paragraphs []Turn) {
	var all strings.Builder
	heads := make([][]string, len(pages))
	atMargin := func(page, line int) bool { return line < margin || line >= len(pages[page])-margin }
	for p, page := range pages {
		for l, line := range page {
			if all.WriteString(line.text + "\n"); atMargin(p, l) {
				heads[p] = append(heads[p], lettersOf(line.text))
			}
		}
	}
	running := func(p int, text string) bool {
		for other := max(0, p-nearby); other < min(len(pages), p+nearby+1); other++ {
			if other != p && slices.Contains(heads[other], lettersOf(text)) && !segment.Finished(text) {
				return true
			}
		}
		return pageNumber.MatchString(text)
	}
	var lines []string
	at, usage := 0, hyphens.In(all.String())
	end := func() {
		if len(lines) > 0 {
			paragraphs, lines = append(paragraphs, Turn{At: at, Text: strings.Join(lines, "\n")}), nil
		}
	}
	for p, page := range pages {
		top := true
		for l, line := range page {
			if atMargin(p, l) && running(p, line.text) {
				continue
			}
			// A gap at the top of a page says nothing, and neither does one in the middle of a sentence.
			first, _ := utf8.DecodeRuneInString(line.text)
			if len(lines) > 0 && !unicode.IsLower(first) && (top && segment.Finished(lines[len(lines)-1]) || !top && line.opens) {
				end()
			}
			if top = false; len(lines) == 0 {
				at = p + 1
			}
			if last := len(lines) - 1; last >= 0 && len(lines[last]) < mostParagraph && usage.Splits(lines[last], line.text) {
				lines[last] = strings.TrimSuffix(lines[last], "-") + line.text
			} else {
				lines = append(lines, line.text)
			}
		}
	}
	end()
	return paragraphs
}

func lettersOf(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) }), "")
}
