package scan

import (
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
)

// MostWord bounds the bytes of a Word document, and of its text with the markup, which are held whole.
const MostWord = 256 << 20

// WordParagraph is read as if its tracked changes had been accepted.
type WordParagraph struct {
	Texts   []WordText
	Style   string // its id
	Tracked bool   // it has changes that await review
	Aside   bool   // it is in a table or a drawing
}

// WordText is one w:t element that is not hidden, or a character that another element stands for.
type WordText struct {
	Text     string
	From, To int // of the element in the source; To is 0 for such a character
	WordRun
	Made bool // it is a link, a field's result or mathematics
}

// WordRun is how a text is set.
type WordRun struct {
	Format         string // its w:rPr element
	Style          string
	Raised, hidden bool
}

// WordStyles has each style's name by its id. Word keeps those in English.
func WordStyles(part io.Reader) map[string]string {
	var sheet struct {
		Styles []struct {
			ID   string `xml:"styleId,attr"`
			Name struct {
				Value string `xml:"val,attr"`
			} `xml:"name"`
		} `xml:"style"`
	}
	_ = xml.NewDecoder(io.LimitReader(part, MostBytes)).Decode(&sheet) // the part is optional
	names := map[string]string{}
	for _, style := range sheet.Styles {
		names[style.ID] = style.Name.Value
	}
	return names
}

// Word gives each paragraph of a document's XML as it ends, and returns the highest id of any bookmark, comment or change.
func Word(source string, visit func(WordParagraph) error) (lastID int, _ error) {
	const deepest = 1000
	type frame struct { // a text box has paragraphs within another's run
		WordParagraph
		run WordRun
	}
	decoder, open, within := xml.NewDecoder(strings.NewReader(source)), []frame{{}}, []string{""}
	in := func(names ...string) bool {
		return slices.ContainsFunc(within, func(name string) bool { return slices.Contains(names, name) })
	}
	var formatAt, fields int
	for {
		from := int(decoder.InputOffset())
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return lastID, nil
		} else if err != nil {
			return 0, err
		} else if len(within) > deepest {
			return 0, errors.New("its elements are nested too deeply")
		}
		g := &open[len(open)-1]
		if end, ok := token.(xml.EndElement); ok {
			if within = within[:len(within)-1]; end.Name.Local == "rPr" && within[len(within)-1] == "r" {
				g.run.Format = source[formatAt:decoder.InputOffset()]
			} else if end.Name.Local == "p" {
				open, err = open[:len(open)-1], visit(g.WordParagraph)
			}
		}
		start, ok := token.(xml.StartElement)
		if err != nil {
			return 0, err
		} else if !ok {
			continue
		}
		attribute := func(name string) string {
			if i := slices.IndexFunc(start.Attr, func(a xml.Attr) bool { return a.Name.Local == name }); i >= 0 {
				return start.Attr[i].Value
			}
			return ""
		}
		name, inRun, value, text := start.Name.Local, within[len(within)-1] == "r", attribute("val"), WordText{WordRun: g.run}
		if id, err := strconv.Atoi(attribute("id")); err == nil && strings.HasPrefix(source[from:], "<w:") {
			lastID = max(lastID, id)
		}
		switch {
		case name == "p":
			open = append(open, frame{WordParagraph: WordParagraph{Aside: in("tbl", "drawing", "pict", "AlternateContent")}})
		case in("pPrChange", "rPrChange"): // which hold what was
		case name == "r":
			g.run = WordRun{}
		case name == "rPr" && inRun:
			formatAt = from
		case name == "pStyle":
			g.Style = value
		case name == "rStyle":
			g.run.Style = value
		case name == "vanish":
			g.run.hidden = value != "0" && value != "false"
		case name == "vertAlign":
			g.run.Raised = value == "superscript"
		case name == "fldChar":
			fields += map[string]int{"begin": 1, "end": -1}[attribute("fldCharType")]
		case slices.Contains([]string{"ins", "del", "moveFrom", "moveTo", "rPrChange"}, name):
			g.Tracked = true
		case name == "t":
			if err := decoder.DecodeElement(&text.Text, &start); err != nil {
				return 0, err
			}
			text.From, text.To = from, int(decoder.InputOffset())
			text.Made = fields > 0 || in("hyperlink", "fldSimple") || !strings.HasPrefix(source[from:], "<w:")
		case inRun:
			text.Text = map[string]string{"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}[name]
		}
		if text.Text != "" && !text.hidden && !in("del", "moveFrom", "rt") {
			g.Texts = append(g.Texts, text)
		}
		if name != "t" {
			within = append(within, name)
		}
	}
}
