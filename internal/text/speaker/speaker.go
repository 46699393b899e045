// Package speaker has the names of those who speak in a text.
package speaker

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/idiolect/idiolect/schemas"
)

// Spaced is a name as it is compared.
func Spaced(name string) string { return strings.Join(strings.Fields(norm.NFC.String(name)), " ") }

var notInStyle = regexp.MustCompile(`[^A-Za-z0-9_]+`)

// StyleOf is a speaker's name, or as near to it as a style's can be. A name in another script gets a number.
func StyleOf(name string) string {
	if schemas.CheckStyle(name) == nil || name == "" {
		return name
	}
	foreign := false
	bare := strings.Map(func(r rune) rune {
		if foreign = foreign || r > unicode.MaxASCII && unicode.IsLetter(r); unicode.Is(unicode.Mn, r) {
			return -1
		}
		return r
	}, norm.NFKD.String(name))
	style := strings.Trim(fmt.Sprintf("%.55s", notInStyle.ReplaceAllString(bare, "-")), "-_")
	if foreign || style == "" {
		return fmt.Sprintf("%s-%.4x", cmp.Or(style, "voice"), sha256.Sum256([]byte(Spaced(name))))
	}
	return style
}
