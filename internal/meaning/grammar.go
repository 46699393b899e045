package meaning

import (
	"regexp"
	"slices"
	"strings"

	"github.com/idiolect/idiolect/internal/text/prose"
)

const uninflected = `(?:can|could|will|would|shall|should|are|were|have|do|did)`

var (
	// botched is what a student writes that has half learnt a dialect: "thou may", "mine sire", "things's the", "warn't got".
	botched = regexp.MustCompile(`(?i)\bthou (?:may|might|has|does|` + uninflected + `)(?:[^\pL'’]|$)|(?:^|[^\pL'’])` + uninflected + ` thou\b|` +
		`(?:^|[,;] |\b(?:is|was|to|in|for|with) )mine (?:[b-df-gj-np-tv-z]\pL+)|s['’]s (?:the|an?|not)\b|s['’] (?:got|is)\b|\bwarn['’]t got\b`)
	// twoVerbs is a sentence that begins anew and ends as its source did: "there's a meeting is held".
	twoVerbs = regexp.MustCompile(`(?i)\bthere(?:['’]s| is| are| was| were| ha(?:ve|s) been) ((?:[\pL\d]+ ){1,3})(?:is|are|was|were|has|have)\b`)

	particles    = set("up down out off on in into at to of for from with by about over round around along away back forth right")
	prepositions = set("on in into at to of for from with by")
)

func botchesDialect(p pair) bool {
	return len(botched.FindAllString(p.rewrite.text, -1)) > len(botched.FindAllString(p.source.text, -1))
}

// misusesMine finds "mine" for "my" before a consonant, in any place, where the word after it has stayed.
func misusesMine(p pair) bool {
	written := prose.Words(p.rewrite.text)
	for i, word := range p.source.words {
		if next := p.source.at(i + 1); word == "my" && next != "" && !strings.ContainsAny(next[:1], "aeiouh") && follows(written, "mine", next) {
			return true
		}
	}
	return false
}

// mixesAddress finds "thou" beside "you", outside the formula "I pray you".
func mixesAddress(p pair) bool {
	mixed := func(text string) bool {
		written := side{words: prose.Words(text)}
		return written.has("thou thee thy thine thyself") && written.occurrences("you your yourself") > written.occurrences("pray_you")
	}
	return mixed(p.rewrite.text) && !mixed(p.source.text)
}

func doublesVerb(p pair) bool {
	found := twoVerbs.FindStringSubmatch(p.rewrite.text)
	return found != nil && !twoVerbs.MatchString(p.source.text) && !(side{words: prose.Words(found[1])}).has("that who which what where when as and but or i you we they he she it")
}

// swapsPreposition finds one in the place of another between the same two words, as "in five years" for "for five years".
// Over a quarter of those are faulty, and models of inference pass them.
func swapsPreposition(p pair) bool {
	for i, old := range p.source.words {
		before, after := p.source.at(i-1), p.source.at(i+1)
		if !prepositions[old] || follows(p.rewrite.words, before+" "+old, after) {
			continue
		}
		for j, word := range p.rewrite.words {
			if prepositions[word] && p.rewrite.at(j-1) == before && p.rewrite.at(j+1) == after && word != old {
				return true
			}
		}
	}
	return false
}

// AddsParticle reports a rewrite that brings in a preposition or the like. Where little else changes, that is twice as often
// wrong as another word, as in "cover up" for "cover", and no model of inference sees it.
func AddsParticle(source, rewrite string) bool {
	return slices.ContainsFunc(prose.Surplus(prose.Words(rewrite), prose.Words(source)), func(w string) bool { return particles[w] })
}
