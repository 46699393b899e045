package schemas

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// maxSentence is in characters. It keeps a prompt with its demonstrations within a small model's context.
const maxSentence = 2000

var styleName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$`)

// SentenceID is "s1-" and the first 16 bytes, in hex, of the SHA-256 of the style, a zero byte and the text in NFC.
func SentenceID(style, text string) string {
	sum := sha256.Sum256([]byte(style + "\x00" + norm.NFC.String(text)))
	return fmt.Sprintf("s1-%x", sum[:16])
}

// CheckStyle reports why a name cannot be a style's.
func CheckStyle(name string) error {
	if !styleName.MatchString(name) {
		return fmt.Errorf("%.80q is not a style name: use 1 to 64 ASCII letters, digits, - and _, starting with a letter or digit", name)
	}
	return nil
}

// CheckText reports why a text cannot be a sentence.
func CheckText(text string) error {
	switch length := utf8.RuneCountInString(text); {
	case !utf8.ValidString(text):
		return errors.New("the text is not valid UTF-8: convert it to UTF-8")
	case strings.ContainsRune(text, 0):
		return errors.New("the text holds a zero byte: remove it, or convert the file to UTF-8")
	case strings.TrimSpace(text) == "":
		return errors.New("the text is empty")
	case length > maxSentence:
		return fmt.Errorf("the text has %d characters and the limit is %d: split it into sentences", length, maxSentence)
	}
	return nil
}
