package coach

import (
	"slices"
	"strings"

	"github.com/idiolect/idiolect/internal/state/origins"
	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/schemas"
)

const (
	// A swap that is rarer than this among the ways of gaining its word is a slip of the teacher's.
	leastShare = 0.05
	// A word has a companion if that stands beside it so often, and in so many places, as "thou" does by "dost".
	companionShare, companionPlaces = 0.6, 3
)

// Precedents is how words were changed in the real pairs, and which stand together in the author's text.
type Precedents struct {
	swaps      map[[2]string]int // from one word to another; from an empty one for a plain insertion
	gains      map[string]int
	companions map[string]string
}

// NewPrecedents takes no swap from a pair whose sides do not say the same, or from a change of person.
func NewPrecedents(pairs []schemas.Pair) Precedents {
	p := Precedents{map[[2]string]int{}, map[string]int{}, companions(pairs)}
	for _, pair := range pairs {
		if origins.Loose(pair) {
			continue
		}
		for _, e := range edits(spelt(pair.Neutral), spelt(pair.Stylized)) {
			if max(len(e.removed), len(e.added)) > longestEdit || prose.ShiftsPerson(e.removed, e.added) {
				continue
			}
			for _, added := range e.added {
				p.gains[added]++
				for _, removed := range orNothing(e.removed) {
					p.swaps[[2]string{removed, added}]++
				}
			}
		}
	}
	return p
}

func companions(pairs []schemas.Pair) map[string]string {
	places, together := map[string]int{}, map[[2]string]int{}
	for _, pair := range pairs {
		words := spelt(pair.Stylized)
		for i, word := range words {
			places[word]++
			for _, other := range beside(words, i) {
				together[[2]string{word, other}]++
			}
		}
	}
	found := map[string]string{}
	for both, n := range together {
		most := together[[2]string{both[0], found[both[0]]}]
		if n >= companionPlaces && float64(n) >= companionShare*float64(places[both[0]]) && (n > most || n == most && both[1] < found[both[0]]) {
			found[both[0]] = both[1]
		}
	}
	return found
}

func beside(words []string, i int) []string {
	return slices.Compact(slices.Concat(words[max(0, i-1):i], words[i+1:min(len(words), i+2)]))
}

// Allow reports whether each word that a rewrite takes out or puts in has a precedent. A classifier is pleased by
// one of the author's words wherever it stands, and an NLI model overlooks small ones, so "its" would become "thy".
// No word may simply go: a language model likes a sentence the better for being shorter.
func (p Precedents) Allow(source, rewrite string) bool {
	explained := func(from, to string) bool {
		n := p.swaps[[2]string{from, to}]
		if from == "" {
			return n > 1
		}
		return n > 0 && float64(n) >= leastShare*float64(p.gains[to]) || akin(from, to)
	}
	own, words := spelt(source), spelt(rewrite)
	gained := prose.Surplus(words, own)
	for i, word := range words {
		if companion := p.companions[word]; companion != "" && slices.Contains(gained, word) && !slices.Contains(beside(words, i), companion) {
			return false
		}
	}
	for _, e := range edits(own, words) {
		for _, added := range e.added {
			if !slices.ContainsFunc(e.removed, func(removed string) bool { return explained(removed, added) }) && !explained("", added) {
				return false
			}
		}
		for _, removed := range e.removed {
			if !slices.ContainsFunc(gained, func(added string) bool { return explained(removed, added) }) {
				return false
			}
		}
	}
	return true
}

func orNothing(words []string) []string {
	if len(words) == 0 {
		return []string{""}
	}
	return words
}

// akin reports whether two words look like forms of one.
func akin(a, b string) bool {
	stem := max(3, min(len(a), len(b))-1)
	return len(a) >= stem && strings.HasPrefix(b, a[:stem])
}
