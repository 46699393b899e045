package corpus

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/internal/text/segment"
)

// longestTitle is in columns.
const longestTitle = 80

const ordinal = ` +(?:\d+|[IVXLC]+|(?i:one|two|three|four|five|six|seven|eight|nine|ten|the \w+(?:st|nd|rd|th)))`

var (
	numberedHeading = regexp.MustCompile(`^(?:(?:CHAPTER|BOOK|PART|VOLUME|ACT|SCENE|CANTO)` + ordinal + `\b|` +
		`(?:Chapter|Book|Part|Volume|Act|Scene|Canto)` + ordinal + `(?:\.?$|: [^.]*$)|第[0-9零〇一二三四五六七八九十百千]+[回章卷](?:$|[\s\p{Zs}][^。]*$))`)
	// The text under these is somebody else's, or not sentences.
	asideHeading = regexp.MustCompile(`(?i)^(?:glossary|index|bibliography|bibliographical note|footnotes|transcriber.s notes?)[.:]?$`)

	gutenbergEnd    = regexp.MustCompile(`(?i)^(?:\*\*\* ?)?End of (?:th(?:e|is) )?Project Gutenberg`)
	gutenbergNote   = regexp.MustCompile(`^(?:Produced by|E-?text prepared by|\[(?:Illustration|Footnote|Transcriber))`)
	editorsBrackets = strings.NewReplacer("[", "", "]", "")
	dropCapital     = regexp.MustCompile(`^[A-Z]([A-Z]+),? [A-Z]?[a-z]`)
)

// framing reports what Project Gutenberg has added to a book.
func (r *reading) framing(text string) bool {
	if head := text[:min(len(text), longestTitle)]; strings.Contains(head, "Gutenberg") || strings.Contains(head, "GUTENBERG") {
		r.ended = r.ended || gutenbergEnd.MatchString(head)
	}
	return r.ended || r.gutenberg && gutenbergNote.MatchString(text)
}

func numbered(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	return len(text) < 5*longestTitle && strings.ContainsRune("CBPVAS第", first) && numberedHeading.MatchString(text)
}

// titled reports a paragraph that is short and no sentence: in capitals, or one line that ends in a word.
func titled(text string, lines, sentences int) bool {
	if len(text) > 3*longestTitle || width(text) > longestTitle {
		return false
	}
	last, _ := utf8.DecodeLastRuneInString(text)
	capitals := strings.ContainsFunc(text, unicode.IsUpper) && !strings.ContainsFunc(text, func(r rune) bool { return unicode.IsLower(r) || prose.Wide(r) })
	return asideHeading.MatchString(text) || capitals && !segment.Finished(text) ||
		lines == 1 && sentences == 1 && (unicode.IsLetter(last) || unicode.IsDigit(last))
}

func (r *reading) heading(line int, text string) {
	text = strings.TrimSpace(text)
	if utf8.RuneCountInString(text) > 1 { // an index has its letters
		r.aside = asideHeading.MatchString(text)
	}
	if r.opening = true; r.aside {
		r.note("left out the part under %q, from line %d", text, line)
	}
	r.problem(line, ErrNotProse)
}

// withoutDropCapital mends a chapter that opens "IT befell".
func withoutDropCapital(text string) string {
	if at := dropCapital.FindStringSubmatchIndex(text); at != nil {
		return text[:at[2]] + strings.ToLower(text[at[2]:at[3]]) + text[at[3]:]
	}
	return text
}
