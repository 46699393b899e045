// Package prose normalises text, so that models learn an author's words and not a file's typography.
package prose

import (
	"crypto/sha256"
	"encoding/binary"
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

var (
	spaceBeforeStop = regexp.MustCompile(`[ \t]+([,.;:!?]+|\))(\s|$)`)
	spaceAfterParen = regexp.MustCompile(`\([ \t]+`)
	detachedClitic  = regexp.MustCompile(`(?i)(\pL) (n't|'s|'re|'ve|'ll|'d|'m)\b`)
	spacedMark      = regexp.MustCompile(` ?([^\pL\pN\pM' ]) ?`)
	gapInChinese    = regexp.MustCompile(`(\p{Han}) `)
	plainMarks      = strings.NewReplacer(
		"``", `"`, "''", `"`, "“", `"`, "”", `"`, "„", `"`, "«", `"`, "»", `"`,
		"‘", "'", "’", "'", "`", "'", "—", "-", "–", "-", "--", "-")
)

// Tidy closes the gaps that tokenised corpora leave around punctuation. The rest is untouched.
func Tidy(text string) string {
	for {
		tidied := spaceBeforeStop.ReplaceAllString(text, "$1$2")
		if tidied == text {
			return spaceAfterParen.ReplaceAllString(text, "(")
		}
		text = tidied
	}
}

// Plain gives one spelling to all the ways of spacing and quoting a sentence. It is what a classifier reads.
func Plain(text string) string {
	text = plainMarks.Replace(norm.NFKC.String(text))
	text = detachedClitic.ReplaceAllString(strings.Join(strings.Fields(text), " "), "$1$2")
	text = gapInChinese.ReplaceAllString(text, "$1")
	return strings.Join(strings.Fields(spacedMark.ReplaceAllString(text, " $1 ")), " ")
}

// Letters keeps only a text's letters and digits, in lower case.
// It picks the validation split, so its results must never change.
func Letters(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFKC.String(text))
}

// Same reports whether two texts differ only in case, spacing and punctuation.
func Same(a, b string) bool { return Letters(a) == Letters(b) }

// HeldOut picks one stylized sentence in twenty for validation. It depends on the letters
// alone, so a sentence is on the same side for every model and job, however it is typed.
func HeldOut(stylized string) bool {
	sum := sha256.Sum256([]byte(Letters(stylized)))
	return binary.BigEndian.Uint64(sum[:])%20 == 0
}

// Each normalises every text.
func Each(texts []string, normalise func(string) string) []string {
	normalised := make([]string, len(texts))
	for i, text := range texts {
		normalised[i] = normalise(text)
	}
	return normalised
}
