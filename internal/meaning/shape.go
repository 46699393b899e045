package meaning

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/idiolect/idiolect/internal/text/prose"
)

// labelWords is the most that a label has.
const labelWords = 5

var (
	finalStop = regexp.MustCompile(`[.!?…。！？]["'”’」)\s]*$`)
	// tag asks only for assent, as in "It's late, ain't it?".
	tag      = regexp.MustCompile(`, (?:\pL+n['’]t \pL+|you know|see|eh|hey|right|savvy|aye)\?`)
	boundary = regexp.MustCompile(`(?i)[,;:.!?](?:\s|$)|—|--|\b(?:and|but|or|so|if|unless|because|when|while|until|before|after|although|which|without)\b`)
)

// changesMood finds a question that is one no longer, or the reverse. A Chinese question may be put with a particle and a full stop.
func changesMood(p pair) bool {
	asks := func(text string) bool { return strings.ContainsAny(text, "?？") }
	if asks(p.source.text) {
		return !asks(p.rewrite.text) && (!p.chinese || !strings.ContainsAny(p.rewrite.text, "乎何耶邪哉欤安孰谁岂"))
	}
	return asks(tag.ReplaceAllString(p.rewrite.text, "")) && !p.chinese
}

// turnsRequest finds "please" in the place of a word that opens a statement, as "Kindly see it" for "To see it".
func turnsRequest(p pair) bool {
	const courteous = "please kindly"
	opening := side{words: p.source.words[:min(1, len(p.source.words))]}
	return p.rewrite.has(courteous) && !p.source.has(courteous) && opening.has("to they he she it we there") && !p.rewrite.has(p.source.at(0))
}

// outgrowsLabel finds a few words without a final stop that have become a sentence, gained an aside, grown, shrunk or begun to repeat themselves.
func outgrowsLabel(p pair) bool {
	before, after := prose.Words(p.source.text), prose.Words(p.rewrite.text)
	if len(before) > labelWords || finalStop.MatchString(p.source.text) {
		return false
	}
	colon := func(s side) bool { return strings.HasSuffix(strings.TrimSpace(s.text), ":") }
	repeated := slices.ContainsFunc(prose.Surplus(after, before), func(w string) bool { return slices.Contains(before, w) })
	return finalStop.MatchString(p.rewrite.text) || colon(p.source) != colon(p.rewrite) || repeated ||
		strings.Count(p.rewrite.text, ",") > strings.Count(p.source.text, ",") ||
		len(after) > len(before)+1+len(before)/3 || len(after) < len(before)-len(before)/3 ||
		utf8.RuneCountInString(p.rewrite.text) > 3*utf8.RuneCountInString(p.source.text)/2+6
}

// changesClauses finds a clause, or an item of a list, that the other side has no trace of and no room for.
func changesClauses(p pair) bool {
	if p.chinese {
		return prose.Letters(p.rewrite.text) == ""
	}
	lost, gained := p.changes()
	alone := func(from, in side, least, room int) bool {
		return slices.ContainsFunc(boundary.Split(from.text, -1), func(clause string) bool {
			content := readSide(clause, in.text).content()
			return len(content) >= least && len(in.lacking(content)) == len(content) && 2*room < len(content)
		})
	}
	least := 2
	if len(p.rewrite.words) < len(p.source.words) {
		least = 1
	}
	return alone(p.source, p.rewrite, least, gained) || alone(p.rewrite, p.source, 2, lost)
}

// swapsRoles finds two words that have changed places around a third, as in "the tenant pays the landlord".
func swapsRoles(p pair) bool {
	before, after := p.source.content(), p.rewrite.content()
	if p.chinese || len(before) != len(after) {
		return false
	}
	var moved []int
	for i := range before {
		if stem(before[i]) != stem(after[i]) && count(before, after[i]) > 0 {
			moved = append(moved, i)
		}
	}
	if len(moved) != 2 || stem(before[moved[0]]) != stem(after[moved[1]]) || stem(before[moved[1]]) != stem(after[moved[0]]) {
		return false
	}
	between := func(s side, content []string) side {
		from, to := slices.Index(s.words, content[moved[0]]), slices.Index(s.words, content[moved[1]])
		return side{words: s.words[min(from, to):max(from, to)]}
	}
	const directed = "than to from"
	return moved[1]-moved[0] > 1 && p.source.has("by") == p.rewrite.has("by") || between(p.source, before).has(directed) && between(p.rewrite, after).has(directed)
}

// drifts stands in for the model where there is none: most of what either side names must be named on the other.
func drifts(p pair) bool {
	before, after := p.source.content(), p.rewrite.content()
	lost, gained := p.changes()
	if p.chinese { // classical Chinese takes far fewer characters, and has other words for many things
		return len(after) > 5 && 5*gained > 4*len(after) || 4*len(after) < len(before) || len(after) > 2*len(before)
	}
	return lost > max(1, len(before)/3) || lost > gained || gained > lost+2
}
