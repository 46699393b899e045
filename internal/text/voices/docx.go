package voices

import (
	"encoding/xml"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/idiolect/idiolect/internal/text/scan"
)

// docx is a Word document. Its notes, comments, headers and footers are in other parts, which are not read.
var docx = Format{
	Name: "docx", Means: "a Word document", Raw: true, Read: readDocx,
	Marks: []string{"word/document*.xml"}, Parts: []string{"word/document*.xml"},
}

var (
	// These hold deleted text, fields' code, pronunciation, drawings and tables.
	passedOver = []string{"del", "moveFrom", "instrText", "rt", "drawing", "pict", "AlternateContent", "tbl", "pPrChange", "rPrChange"}
	// apartStyle is by its name, which Word keeps in English.
	apartStyle = regexp.MustCompile(`(?i)^(?:heading|toc|index|(?:sub)?title$|caption|(?:intense )?quote|block text|bibliography|source code)`)
	noteMark   = regexp.MustCompile(`^[\d*†‡,–\[\] ]+$`)
)

type valued struct {
	Value string `xml:"val,attr"`
}

func readDocx(source Source, visit func(Turn) error) error {
	apart := apartStyles(source)
	text := &rationed{Reader: source}
	decoder := xml.NewDecoder(text)
	var paragraphs []Turn
	var words strings.Builder
	var hidden, raised, heading bool
	for size := 0; size < mostDocument; text.used = 0 {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) && size == 0 {
			return errors.New("it has no paragraph")
		} else if errors.Is(err, io.EOF) {
			return authored(paragraphs, visit)
		}
		if end, ok := token.(xml.EndElement); ok && end.Name.Local == "p" {
			if turn := (Turn{At: len(paragraphs) + 1, Text: strings.TrimSpace(words.String())}); heading {
				paragraphs = append(paragraphs, Turn{At: turn.At})
			} else if turn.Text != "" {
				paragraphs = append(paragraphs, turn)
			}
			size, heading = size+words.Len()+1, false
			words.Reset()
		} else if start, ok := token.(xml.StartElement); ok {
			var value string
			if i := slices.IndexFunc(start.Attr, func(a xml.Attr) bool { return a.Name.Local == "val" }); i >= 0 {
				value = start.Attr[i].Value
			}
			switch name := start.Name.Local; name {
			case "r":
				hidden, raised = false, false
			case "vanish":
				hidden = value != "0" && value != "false"
			case "vertAlign":
				raised = value == "superscript"
			case "pStyle":
				heading = apart[value] || apartStyle.MatchString(value)
			case "tab":
				words.WriteString(" ")
			case "br", "cr":
				words.WriteString("\n")
			case "noBreakHyphen":
				words.WriteString("-")
			case "t":
				var run string
				if err = decoder.DecodeElement(&run, &start); !hidden && (!raised || !Footnote(words.String(), run)) {
					words.WriteString(run)
				}
			default:
				if slices.Contains(passedOver, name) {
					err = decoder.Skip()
				}
			}
		}
		if err != nil {
			return err
		} else if words.Len() > scan.MostBytes {
			return errTooLong
		}
	}
	return errLongDocument
}

// apartStyles has the ids of the styles of headings, quotations and the like. The part that names them is optional.
func apartStyles(source Source) map[string]bool {
	var sheet struct {
		Styles []struct {
			ID   string `xml:"styleId,attr"`
			Name valued `xml:"name"`
		} `xml:"style"`
	}
	if file, err := source.Beside("styles.xml"); err == nil {
		defer func() { _ = file.Close() }()
		_ = xml.NewDecoder(&rationed{Reader: file}).Decode(&sheet)
	}
	apart := map[string]bool{}
	for _, style := range sheet.Styles {
		apart[style.ID] = apartStyle.MatchString(style.Name.Value)
	}
	return apart
}

// exponentBase is a number, a letter or a unit.
var exponentBase = regexp.MustCompile(`(?:\d|(?:^|\PL)(?:\pL|[kcm]m|ft|mc))$`)

// Footnote reports whether some raised characters after a text mark a note, and are no power or ordinal.
func Footnote(before, raised string) bool {
	return noteMark.MatchString(raised) && !exponentBase.MatchString(before[max(0, len(before)-8):])
}
