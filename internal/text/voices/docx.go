package voices

import (
	"cmp"
	"errors"
	"regexp"
	"strings"

	"github.com/idiolect/idiolect/internal/text/scan"
)

// docx is a Word document. Its notes, comments, headers and footers are in other parts, which are not read.
var docx = Format{
	Name: "docx", Means: "a Word document", Raw: true, Read: readDocx,
	Marks: []string{"word/document*.xml"}, Parts: []string{"word/document*.xml"},
}

var (
	apartStyle = regexp.MustCompile(`(?i)^(?:heading|toc|index|(?:sub)?title$|caption|(?:intense )?quote|block text|bibliography|source code)`)
	noteMark   = regexp.MustCompile(`^[\d*†‡,–\[\] ]+$`)
)

func readDocx(source Source, visit func(Turn)) error {
	var styles map[string]string
	if file, err := source.Beside("styles.xml"); err == nil {
		styles = scan.WordStyles(file)
		_ = file.Close()
	}
	content, err := scan.Whole(source, scan.MostWord)
	if err != nil {
		return err
	}
	var paragraphs []Turn
	size := 0
	_, err = scan.Word(string(content), func(g scan.WordParagraph) error {
		var words strings.Builder
		for _, t := range g.Texts {
			if !t.Raised || !Footnote(words.String(), t.Text) {
				words.WriteString(strings.ReplaceAll(t.Text, "\t", " "))
			}
		}
		turn := Turn{At: len(paragraphs) + 1, Text: strings.TrimSpace(words.String())}
		switch size += words.Len() + 1; {
		case words.Len() > scan.MostBytes:
			return errTooLong
		case size >= mostDocument:
			return errLongDocument
		case g.Aside:
		case apartStyle.MatchString(cmp.Or(styles[g.Style], g.Style)):
			paragraphs = append(paragraphs, Turn{At: turn.At})
		case turn.Text != "":
			paragraphs = append(paragraphs, turn)
		}
		return nil
	})
	if err == nil && size == 0 {
		return errors.New("it has no paragraph")
	} else if err != nil {
		return err
	}
	authored(paragraphs, visit)
	return nil
}

// exponentBase is a number, a letter or a unit.
var exponentBase = regexp.MustCompile(`(?:\d|(?:^|\PL)(?:\pL|[kcm]m|ft|mc))$`)

// Footnote reports whether some raised characters after a text mark a note, and are no power or ordinal.
func Footnote(before, raised string) bool {
	return noteMark.MatchString(raised) && !exponentBase.MatchString(before[max(0, len(before)-8):])
}
