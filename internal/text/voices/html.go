package voices

import (
	"cmp"
	"strings"

	"golang.org/x/net/html"

	"github.com/idiolect/idiolect/internal/text/scan"
)

var unbroken = strings.NewReplacer("\n", " ", "\r", "")

// shown is what some markup adds to a message: its text, or a line break for a block.
func shown(m scan.Markup) string {
	if scan.Among(m.Tag(), "br p div li tr hr blockquote pre h1 h2 h3") {
		return "\n"
	} else if m.Type == html.TextToken && m.Hidden == "" {
		return unbroken.Replace(m.Data)
	}
	return ""
}

// chatPage has the classes of the elements of a chat in HTML.
type chatPage struct{ message, name, text, hidden string }

// read allows for a run of messages that names its sender once.
func (c chatPage) read(source Source, visit func(Turn)) error {
	turn, field := Turn{Speaker: Unnamed}, ""
	var text strings.Builder
	hides := func(m scan.Markup) bool { return scan.Among(m.Data, "blockquote pre") || m.Has("class", c.hidden) }
	return scan.HTML(source, hides, func(m scan.Markup) error {
		switch {
		case m.Type == html.ErrorToken || m.Has("class", c.message):
			if turn.typed(text.String()); turn.At > 0 {
				visit(turn)
			}
			turn, field = Turn{At: turn.At + 1, Speaker: turn.Speaker}, ""
			text.Reset()
		case m.Hidden != "":
			if scan.Among(m.Hidden, "blockquote pre div") && m.Last {
				text.WriteString("\n")
			}
		case m.Has("class", c.name):
			field = c.name
		case m.Has("class", c.text):
			field = c.text
		case m.Tag() == "div":
			field = ""
		case field == c.name && m.Type == html.TextToken:
			turn.Speaker, field = cmp.Or(strings.TrimSpace(m.Data), Unnamed), ""
		case field == c.text:
			if text.WriteString(shown(m)); text.Len() > scan.MostBytes {
				return errTooLong
			}
		}
		return nil
	})
}
