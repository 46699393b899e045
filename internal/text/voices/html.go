package voices

import (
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
