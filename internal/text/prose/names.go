package prose

import (
	"regexp"
	"strings"
)

// capitalised is a word with a capital that follows another word or a comma, so that no sentence starts with it.
var capitalised = regexp.MustCompile(`[\pL,] +(\p{Lu}\p{Ll}{2,})`)

// stemLetters of a name are enough to find it again, as Verona in Veronese.
const stemLetters = 4

// SameNames reports whether no name has given way to another. Verse and emphasis give capitals to common words
// too, so only a caller that can tell those, with common, also learns of a name that is simply lost.
func SameNames(original, rewrite string, common func(word string) bool) bool {
	missing := func(from, in string) bool {
		letters := Letters(in)
		for rest := from; ; {
			at := capitalised.FindStringSubmatchIndex(rest)
			if at == nil {
				return false
			}
			word := rest[at[2]:at[3]]
			if stem := []rune(Letters(word)); !strings.Contains(letters, string(stem[:min(len(stem), stemLetters)])) && (common == nil || !common(word)) {
				return true
			}
			rest = rest[at[2]:]
		}
	}
	return !missing(original, rewrite) || common == nil && !missing(rewrite, original)
}
