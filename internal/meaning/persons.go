package meaning

import "slices"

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
	asides = set("guess guessed thank think say tell swear declare warrant pray beseech bet judge lay know see pardon friend dear")
)

// person is -1 for any other word.
func person(word string) int {
	return slices.IndexFunc(pronouns[:], func(own map[string]bool) bool { return own[word] })
}

// shiftsPerson finds one person in another's place, a person who is gone, and a thing with a new owner.
func shiftsPerson(p pair) bool {
	before, allBefore := mentions(p.source)
	after, allAfter := mentions(p.rewrite)
	courteous := p.rewrite.occurrences("please pardon") > p.source.occurrences("please pardon") // as for "would you" or "I am sorry"
	var lost, gained bool
	for who := range pronouns {
		if before[who] > 0 && allAfter[who] == 0 && !courteous {
			return true
		}
		lost, gained = lost || allAfter[who] < before[who], gained || after[who] > allBefore[who]
	}
	return lost && gained || changesOwner(p)
}

// SameOwners reports whether nothing has passed from one person to another, as "your coffee" does in "me coffee".
func SameOwners(source, rewrite string) bool { return !changesOwner(Judge{}.read(source, rewrite)) }

func changesOwner(p pair) bool {
	for i, word := range p.rewrite.words {
		thing := p.rewrite.at(i + 1)
		if !possessives[word] && word != "me" || functionWords[thing] || !slices.Contains(p.source.words, thing) {
			continue
		}
		var same, other bool
		for k, w := range p.source.words {
			if owner := p.source.at(k - 1); w == thing {
				same = same || person(owner) == person(word)
				other = other || possessives[owner] || !slices.ContainsFunc(p.source.words, func(w string) bool { return person(w) == person(word) }) && person(word) < 2
			}
		}
		if other && !same {
			return true
		}
	}
	return false
}

// mentions counts each person without asides and terms of address, and with them.
func mentions(s side) (meant, all [len(pronouns)]int) {
	for i, word := range s.words {
		who, next := person(word), s.at(i+1)
		if who < 0 {
			continue
		} else if all[who]++; who > 1 || !asides[next] && !interjections[next] && s.at(i-1) != "thank" {
			meant[who]++
		}
	}
	return meant, all
}
