package meaning

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

var (
	// unnumbered placeholders are filled in the order in which they stand.
	unnumbered = regexp.MustCompile(`%%|%[-+0#]*\d*(?:\.\d+)?(?:ll?|h|z)?[sdifuxXoegcpqvr@]|\{(?:[:!][^{}]*)?\}`)
	// A single quotation mark is told from an apostrophe by standing beside punctuation, or alone.
	loneQuote = regexp.MustCompile(`[.,;:!?]['’](?:\s|$)|(?:^|\s)['‘’](?:\s|$)|‘`)
	quotes    = strings.NewReplacer("“", `"`, "”", `"`, "„", `"`, "«", `"`, "»", `"`, "「", `"`, "」", `"`, "『", `"`, "』", `"`, "（", "(", "）", ")")
)

func reordersPlaceholders(p pair) bool {
	return !slices.Equal(unnumbered.FindAllString(p.source.text, -1), unnumbered.FindAllString(p.rewrite.text, -1))
}

// straysMark wants the source's quotation marks and brackets in their order, and no others. Chinese editions quote speech that the source only reports.
func straysMark(p pair) bool {
	marks := func(text string) string {
		return strings.Map(func(r rune) rune {
			if strings.ContainsRune(`"()[]{}`+"\uFFFD", r) {
				return r
			}
			return -1
		}, quotes.Replace(text))
	}
	before, after := marks(p.source.text), marks(p.rewrite.text)
	if p.chinese {
		return strings.ReplaceAll(before, `""`, "") != strings.ReplaceAll(after, `""`, "")
	}
	return before != after || !strings.ContainsAny(p.source.text, "‘") && !strings.Contains(" "+p.source.text, " '") &&
		len(loneQuote.FindAllString(p.rewrite.text, -1)) > len(loneQuote.FindAllString(p.source.text, -1))
}

var looseClitic = regexp.MustCompile(`\pL (?:['’](?:re|ve|ll|m|s|d)|n['’]t)\b`)

// misprints finds a contraction that has come apart, or a sentence that has lost its opening capital and kept another.
func misprints(p pair) bool {
	opensLow := func(text string) bool {
		first, _ := utf8.DecodeRuneInString(strings.TrimSpace(text))
		return unicode.IsLower(first)
	}
	return looseClitic.MatchString(p.rewrite.text) && !looseClitic.MatchString(p.source.text) ||
		opensLow(p.rewrite.text) && strings.ContainsFunc(p.rewrite.text, unicode.IsUpper) && !opensLow(p.source.text)
}

var (
	innerCapital = regexp.MustCompile(`[\p{Ll},;] (\p{Lu}\p{Ll}+)`)
	compound     = regexp.MustCompile(`(\pL{2,})-(\pL+)`)
)

// breaksLine finds a small word that has gained a capital within the sentence, as it has at the start of a line of verse.
func breaksLine(p pair) bool {
	return slices.ContainsFunc(innerCapital.FindAllStringSubmatch(p.rewrite.text, -1), func(found []string) bool {
		return functionWords[strings.ToLower(found[1])] && !strings.Contains(p.source.text, found[1])
	})
}

// joinsWords finds a hyphen between two words that the source has apart.
func joinsWords(p pair) bool {
	return slices.ContainsFunc(compound.FindAllStringSubmatch(p.rewrite.text, -1), func(found []string) bool {
		return strings.Contains(p.source.text, found[1]+" "+found[2]) && !strings.Contains(p.source.text, found[0])
	})
}

// shouts finds a sentence that has come out in capitals.
func shouts(p pair) bool {
	capitals := func(text string) bool { return text == strings.ToUpper(text) && text != strings.ToLower(text) }
	return capitals(p.rewrite.text) && !capitals(p.source.text)
}
