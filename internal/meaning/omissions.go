package meaning

import (
	"slices"

	"github.com/idiolect/idiolect/internal/text/prose"
)

// weighty are the function words that a sentence says something else without.
var weighty = set("they them can could will would")

// omits finds a word that is gone with nothing in its place, so that the words which stood around it have met.
// A word of content may instead have given way to one elsewhere.
func omits(p pair) bool {
	if p.chinese {
		return false
	}
	lost, gained := p.changes()
	form := func(word string) string {
		if functionWords[word] || word == "" {
			return word
		}
		return stem(word) + "-"
	}
	written := prose.Each(slices.DeleteFunc(slices.Concat([]string{""}, p.rewrite.words, []string{""}), func(w string) bool { return interjections[w] }), form)
	before, gone := "", false // the empty word stands at either end
	for i, word := range append(slices.Clone(p.source.words), "") {
		if !slices.Contains(written, form(word)) {
			gone = gone || weighty[word] || i == 0 && word == "to" || lost > gained && !functionWords[word] && !interjections[word]
		} else if gone && follows(written, before, form(word)) {
			return true
		} else {
			before, gone = form(word), false
		}
	}
	return false
}

// losesTense finds a bare "be" in the place of a past or a future.
func losesTense(p pair) bool {
	const timed, present = "was were will would", "be am is are 's"
	return p.rewrite.occurrences("be") > p.source.occurrences("be") && !p.rewrite.has(timed+" shall did had 'd") && p.source.has(timed) &&
		p.rewrite.occurrences(present) > p.source.occurrences(present)
}

// swapsTense finds a verb of the present in the place of one of the past, or the reverse, as "ain't" for "wasn't". A condition may have either.
func swapsTense(p pair) bool {
	gained := func(verbs string) int { return p.rewrite.occurrences(verbs) - p.source.occurrences(verbs) }
	return gained("was were had did 'd")*gained("am is are 's has have do does") < 0 && !p.rewrite.has("if")
}

// losesTerm finds a word that is neither the author's nor a common one, and has not been kept. A student has no true synonym for that.
func losesTerm(p pair) bool {
	return p.Known != nil && !p.chinese && slices.ContainsFunc(p.rewrite.lacking(p.source.content()), func(w string) bool {
		return len(w) > termLetters && !p.Known(w)
	})
}

// termLetters is the most that a word has which is too short to be taken for a term.
const termLetters = 3
