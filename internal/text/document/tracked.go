package document

import (
	"encoding/xml"
	"fmt"
	"slices"
	"strings"

	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/internal/text/worddiff"
)

// wordEdit deletes a range of a text, and inserts some runs after that.
type wordEdit struct {
	from, to int
	inserted []wordRun
}

type wordRun struct{ text, format string }

// track makes a rewrite's changes tracked ones. It makes none if one would touch what is fixed.
func (b *wordBody) track(texts []*wordText, text, rewrite string) bool {
	gaps := worddiff.Edits(text, rewrite)
	within := func(from, to int) []*wordText {
		return slices.DeleteFunc(slices.Clone(texts), func(t *wordText) bool { return t.at >= to || t.at+len(t.Text) <= from })
	}
	fixed := func(t *wordText) bool { return t.fixed }
	moved := map[string]string{} // a word that only changes its place keeps its format
	for _, gap := range gaps {
		for _, t := range within(gap.From, gap.To) {
			for _, word := range strings.Fields(text[max(gap.From, t.at):min(gap.To, t.at+len(t.Text))]) {
				moved[prose.Letters(word)] = t.Format
			}
		}
	}
	delete(moved, "")
	for _, gap := range gaps {
		touched, inserted := within(gap.From, gap.To), rewrite[gap.Start:gap.End]
		if gap.From == gap.To {
			touched = slices.DeleteFunc(within(gap.From-1, gap.To+1), fixed)
		}
		if len(touched) == 0 || slices.ContainsFunc(touched, fixed) || strings.ContainsAny(inserted, "\t\n") {
			return false
		}
		// Of several formats a new word takes the plainest, so that no emphasis spreads.
		plainest := slices.MinFunc(touched, func(x, y *wordText) int { return len(x.Format) - len(y.Format) }).Format
		for i, t := range touched {
			edit := wordEdit{from: max(0, gap.From-t.at), to: min(len(t.Text), gap.To-t.at)}
			for word := range strings.SplitAfterSeq(inserted, " ") {
				format, known := moved[prose.Letters(word)]
				if !known {
					format = plainest
				}
				if last := len(edit.inserted) - 1; i < len(touched)-1 || word == "" {
					break
				} else if last >= 0 && edit.inserted[last].format == format {
					edit.inserted[last].text += word
				} else {
					edit.inserted = append(edit.inserted, wordRun{text: word, format: format})
				}
			}
			t.edits = append(t.edits, edit)
		}
	}
	for _, t := range texts {
		if len(t.edits) > 0 {
			b.changed = append(b.changed, t)
		}
	}
	return true
}

// marked closes the text's run before each change, and opens a like one after it.
func (b *wordBody) marked(t *wordText) string {
	var out strings.Builder
	element := func(name, text string) {
		fmt.Fprintf(&out, `<w:%s xml:space="preserve">`, name)
		_ = xml.EscapeText(&out, []byte(text)) // a builder cannot fail
		fmt.Fprintf(&out, "</w:%s>", name)
	}
	change := func(kind, name string, run wordRun) {
		b.lastID++
		fmt.Fprintf(&out, `<w:%s w:id="%d" w:author="idiolect"><w:r>%s`, kind, b.lastID, run.format)
		element(name, run.text)
		fmt.Fprintf(&out, "</w:r></w:%s>", kind)
	}
	at := 0
	for _, edit := range t.edits {
		element("t", t.Text[at:edit.from])
		if out.WriteString("</w:r>"); edit.from < edit.to {
			change("del", "delText", wordRun{text: t.Text[edit.from:edit.to], format: t.Format})
		}
		for _, run := range edit.inserted {
			change("ins", "t", run)
		}
		out.WriteString("<w:r>" + t.Format)
		at = edit.to
	}
	element("t", t.Text[at:])
	return out.String()
}
