package prose

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const stops = ".?!。？！"

// LostStop returns the marks that end a sentence, if its rewrite just breaks off, as lyrics and chat do.
func LostStop(source, rewrite string) string {
	last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(rewrite, ` '’"”)`))
	if !unicode.IsLetter(last) && !unicode.IsNumber(last) {
		return ""
	}
	return source[len(strings.TrimRight(source, stops)):]
}
