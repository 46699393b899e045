package meaning

import (
	"regexp"
	"slices"

	"github.com/idiolect/idiolect/internal/text/prose"
)

var (
	// negation has the standard words, then old and spoken ones.
	negation = regexp.MustCompile(`(?i)\b(?:not|no|never|nor|neither|none|nothing|nobody|nowheres?|cannot|without` +
		`|nay|ne['’]er|naught|nought|nowise|nevermore|nis|nill|nae|nowt|nary|nah|naw|nope|nevah?|n[ou]thin|nuthing|nuttin|nuffin|noone|dunno` +
		`)\b|` + prose.ContractedNot + `|[不没沒无無未莫勿非弗]`)
	// idioms hold a word of denial, and deny nothing.
	idioms = regexp.MustCompile(`非常|不过|不久|不少|不禁|不一会|不断|不管|不论|无论|无数|未来|莫非|不由|不觉|不料|不仅|不但` +
		`|(?i)\b(?:(?:warn|ain)['’]t )?no end\b|\b(?:and no mistake|no doubt|or not?\?|like as not|in no time|[oi]n['’]t\b)|^(?:\pL+, )?(?:wo|could|would|ca)n['’]t (?:you|ye)\b`)
	// negativeAffix may deny what the rest of its word says.
	negativeAffix = regexp.MustCompile(`^(?:un|non|dis|in|im|ir|il)(\pL{3,})$|^(\pL{3,})less$`)
)

// Negations counts a text's English and Chinese words of denial.
func Negations(text string) int { return len(negation.FindAllStringIndex(text, -1)) }

// flipsNegation allows a denial to be doubled, as older English does. One may take a word's place, as "wouldn't" does that of "refused",
// where a model will check that it does. Chinese ones are too loosely counted to say more than whether there is any.
func flipsNegation(p pair) bool {
	before, after := Negations(idioms.ReplaceAllString(p.source.text, "")), Negations(idioms.ReplaceAllString(p.rewrite.text, ""))
	if before == 0 && after > 0 {
		lost, _ := p.changes()
		return p.NLI == nil || lost == 0 && Negations(p.source.text) == 0
	}
	return after == 0 && before > 0 || after < before && !p.chinese
}

// flipsAffix finds a word that has lost or gained a negative affix, as "unopened" and "open", with no denial to make up for it.
func flipsAffix(p pair) bool {
	stripped := func(from, to side) bool {
		return slices.ContainsFunc(to.lacking(from.words), func(w string) bool {
			parts := negativeAffix.FindStringSubmatch(w)
			return parts != nil && count(to.words, parts[1]+parts[2]) > count(from.words, parts[1]+parts[2]) && Negations(to.text) <= Negations(from.text)
		})
	}
	return stripped(p.source, p.rewrite) || stripped(p.rewrite, p.source)
}

// count is how many of the words are forms of one.
func count(words []string, word string) (n int) {
	for _, w := range words {
		if stem(w) == stem(word) {
			n++
		}
	}
	return n
}
