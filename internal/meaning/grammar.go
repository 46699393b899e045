package meaning

import (
	"regexp"
	"slices"

	"github.com/idiolect/idiolect/internal/text/prose"
)

const uninflected = `(?:can|could|will|would|shall|should|are|were|have|do|did)`

// botched is what a student writes that has half learnt a dialect: "thou may", "mine father", "things's the", "warn't got".
var botched = regexp.MustCompile(`(?i)\bthou (?:may|might|has|does|` + uninflected + `)(?:[^\pL'’]|$)|(?:^|[^\pL'’])` + uninflected + ` thou\b|` +
	`(?:^|[,;] |\b(?:is|was|to|in|for|with) )mine (?:[b-df-gj-np-tv-z]\pL+)|s['’]s (?:the|an?|not)\b|s['’] (?:got|is)\b|\bwarn['’]t got\b`)

func botchesDialect(p pair) bool {
	return len(botched.FindAllString(p.rewrite.text, -1)) > len(botched.FindAllString(p.source.text, -1))
}

var (
	particles = set("up down out off on in into at to of for from with by about over round around along away back forth right")
	thou, you = set("thou thee thy thine"), set("you your")
)

// AddsParticle reports a rewrite that brings in a preposition or the like. Where little else changes, that is twice as often
// wrong as another word, as in "cover up" for "cover", and no model of inference sees it.
func AddsParticle(source, rewrite string) bool {
	return slices.ContainsFunc(prose.Surplus(prose.Words(rewrite), prose.Words(source)), func(w string) bool { return particles[w] })
}

// MixesAddress reports a text that has both "thou" and "you".
func MixesAddress(text string) bool {
	words := prose.Words(text)
	has := func(forms map[string]bool) bool {
		return slices.ContainsFunc(words, func(w string) bool { return forms[w] })
	}
	return has(thou) && has(you)
}
