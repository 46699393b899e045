package meaning

import (
	"regexp"
	"slices"
	"strings"

	"github.com/idiolect/idiolect/internal/text/prose"
)

// capitalised is a word with a capital that follows another word or a comma, so that no sentence starts with it.
var capitalised = regexp.MustCompile(`[\pL,] +(\p{Lu}\p{Ll}{2,})`)

// stemLetters of a name are enough to find it again, as Verona in Veronese.
const stemLetters = 4

// SameNames reports whether no name has given way to another. Verse and emphasis give capitals to common words
// too, so only a caller that can tell those, with common, also learns of a name that is simply lost.
func SameNames(original, rewrite string, common func(word string) bool) bool {
	missing := func(from, in string, common func(string) bool) bool {
		letters := prose.Letters(in)
		for rest := from; ; {
			at := capitalised.FindStringSubmatchIndex(rest)
			if at == nil {
				return false
			}
			word := rest[at[2]:at[3]]
			if stem := []rune(prose.Letters(word)); !strings.Contains(letters, string(stem[:min(len(stem), stemLetters)])) && (common == nil || !common(word)) {
				return true
			}
			rest = rest[at[2]:]
		}
	}
	if common != nil && missing(original, rewrite, common) {
		return false
	}
	return !missing(original, rewrite, nil) || !missing(rewrite, original, nil)
}

var (
	// opening is a sentence's first word, if that has a capital and is no contraction.
	opening = regexp.MustCompile(`^[^\pL\pN]*(\p{Lu}\pL+)(?:['’]s\b|[^\pL'’]|$)`)
	// inner is any later word with a capital, unless it follows a mark after which a sentence may start.
	inner = regexp.MustCompile(`[\pL\pN,] +(\p{Lu}\pL+)`)
	// letters is a word without its apostrophes and hyphens.
	letters = regexp.MustCompile(`\pL+`)
)

// changesName wants each name to the letter, and no new one.
func changesName(p pair) bool {
	names, spelt := innerNames(p.source.text), letters.FindAllString(p.rewrite.text, -1)
	if first := opening.FindStringSubmatch(p.source.text); first != nil && p.Common != nil && !p.Common(first[1]) {
		names = append(names, first[1])
	}
	lowerCase := p.rewrite.text == strings.ToLower(p.rewrite.text) // as some authors write everything
	lost := func(name string) bool {
		return !slices.ContainsFunc(spelt, func(w string) bool {
			return w == name || w == name+"s" || w == strings.ToUpper(name) || lowerCase && strings.EqualFold(w, name)
		})
	}
	own := prose.Letters(p.source.text)
	invented := func(name string) bool {
		word := strings.ToLower(name)
		return name != strings.ToUpper(name) && !strings.Contains(own, strings.TrimSuffix(word, "s")) && !functionWords[word] && !interjections[word] &&
			respellings[word] == "" && (p.Common != nil && !p.Common(name) || calendar[word])
	}
	return slices.ContainsFunc(names, lost) || slices.ContainsFunc(innerNames(p.rewrite.text), invented)
}

var calendar = set(`monday tuesday wednesday thursday friday saturday sunday january february march april june july august september october november december`)

func innerNames(text string) (names []string) {
	for at := inner.FindStringSubmatchIndex(text); at != nil; at = inner.FindStringSubmatchIndex(text) {
		names, text = append(names, text[at[2]:at[3]]), text[at[2]:]
	}
	return names
}
