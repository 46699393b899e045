package meaning

import (
	"slices"
	"strings"
)

// pronouns are the English words for each person. "I" and "we" are one, since a king or a firm says "we".
var pronouns = [...]map[string]bool{
	set("i me my mine myself we us our ours ourselves"),
	set("you your yours yourself yourselves"),
	set("he him his himself"),
	set("she her hers herself"),
}

var (
	possessives = set("my our your his her")
	// asides follow a pronoun that speaks of nobody in the sentence, as in "I reckon" and "you know".
	asides = set("guess guessed think say tell swear declare warrant pray beseech bet judge lay know see pardon friend dear")
)

// person is -1 for any other word.
func person(word string) int {
	return slices.IndexFunc(pronouns[:], func(own map[string]bool) bool { return own[word] })
}

// shiftsPerson finds one person in another's place, a person who is gone, and a thing with a new owner.
func shiftsPerson(p pair) bool {
	before, after := mentions(p.source), mentions(p.rewrite)
	var lost, gained bool
	for who := range pronouns {
		present := slices.ContainsFunc(p.rewrite.words, func(w string) bool { return person(w) == who })
		if before[who] > 0 && !present && !p.rewrite.has("please") {
			return true
		}
		lost, gained = lost || after[who] < before[who], gained || after[who] > before[who]
	}
	if lost && gained {
		return true
	}
	for i, word := range p.rewrite.words {
		thing := p.rewrite.at(i + 1)
		if !possessives[word] && word != "me" || functionWords[thing] || !slices.Contains(p.source.words, thing) {
			continue
		}
		var same, other bool
		for k, w := range p.source.words {
			if owner := p.source.at(k - 1); w == thing {
				same = same || person(owner) == person(word)
				other = other || possessives[owner] || before[person(word)] == 0
			}
		}
		if other && !same {
			return true
		}
	}
	return false
}

// mentions counts each person, apart from asides and terms of address.
func mentions(s side) (counts [len(pronouns)]int) {
	for i, word := range s.words {
		next := s.at(i + 1)
		if who := person(word); who >= 0 && (who > 1 || !asides[next] && !interjections[next] && !strings.HasPrefix(s.at(i-1), "thank")) {
			counts[who]++
		}
	}
	return counts
}
