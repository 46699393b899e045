package prose

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// SoftHyphen shows only where a line breaks at it.
const SoftHyphen = '\u00ad'

// Joint is what a line break stood for.
func Joint(text, line string) string {
	last, _ := utf8.DecodeLastRuneInString(text)
	first, _ := utf8.DecodeRuneInString(line)
	if text == "" || Wide(last) || Wide(first) || last == SoftHyphen || (last == '-' || last == '—') && !strings.HasSuffix(strings.TrimRight(text, "-—"), " ") {
		return ""
	}
	return " "
}

// Unwrapped adds a line to a paragraph, which may be empty.
func Unwrapped(paragraph, line string) string {
	if paragraph != "" {
		line = strings.TrimSpace(line)
	}
	return paragraph + Joint(paragraph, line) + strings.TrimRightFunc(line, unicode.IsSpace)
}

// Wide reports whether a character takes two columns, and no space beside it.
func Wide(r rune) bool {
	return unicode.Is(unicode.Han, r) || r >= 0x3000 && r <= 0x30ff || r >= 0xff00 && r <= 0xff60
}
