package coach

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/idiolect/idiolect/internal/eval/metrics"
	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/schemas"
)

const (
	// An edit is a habit once the pairs have it so often. Any word may be left out by a teacher, so an insertion takes more.
	habitUses, insertionUses = 2, 6
	// openingShare is the pairs that must put the same words in front, for that to be a habit.
	openingShare = 0.02
)

// Parer takes from a pair the edits that a small model cannot learn. Such a model sees "countryman" become "swain" once,
// and learns only that any word may turn into a strange one.
type Parer struct {
	uses     map[[2]string]int  // of one run of words in place of another
	openings map[string]float64 // the share of the pairs that put these words in front
	lower    map[string]int     // by how many places a word is more often in lower case than a capital within a neutral sentence
}

// NewParer counts the habits in an author's pairs.
func NewParer(pairs []schemas.Pair) Parer {
	p := Parer{map[[2]string]int{}, map[string]float64{}, map[string]int{}}
	for _, pair := range pairs {
		a, b := spelt(pair.Neutral), spelt(pair.Stylized)
		for _, g := range metrics.Gaps(a, b) {
			if p.count(a[g.From:g.To], b[g.Start:g.End]); g.To == 0 {
				p.openings[strings.Join(b[:g.End], " ")] += 1 / float64(len(pairs))
			}
		}
		for side, text := range []string{pair.Neutral, pair.Stylized} {
			words := strings.Fields(text)
			for i, word := range words {
				if word == strings.ToLower(word) {
					p.lower[bare(word)]++
				} else if side == 0 && !opens(words[:i]) {
					p.lower[bare(word)]--
				}
			}
		}
	}
	return p
}

// count takes runs of one length word for word as well. A teacher that often writes "I" for "you" has found no habit.
func (p Parer) count(a, b []string) {
	if max(len(a), len(b)) > longestEdit || prose.ShiftsPerson(a, b) {
		return
	}
	if p.uses[runs(a, b)]++; len(a) == len(b) && len(a) > 1 {
		for i := range a {
			p.uses[[2]string{a[i], b[i]}]++
		}
	}
}

func runs(a, b []string) [2]string { return [2]string{strings.Join(a, " "), strings.Join(b, " ")} }

// stretch is the same part of a pair's two sides.
type stretch struct {
	neutral, stylized []string
	habit             bool
}

// Pare returns the author's sentence without the capitals of verse, and a neutral side that differs from it by the author's
// habits alone. Everywhere else it has the author's own words, so that a model learns to leave alone what it does not know.
// It keeps its first capital, and a final stop that the author does without.
func (p Parer) Pare(neutral, stylized string) (string, string) {
	target := strings.Fields(prose.Tidy(stylized))
	for i := range target {
		if first, _ := utf8.DecodeRuneInString(target[i]); !opens(target[:i]) && !isMark(first) { // a quotation keeps its capital
			target[i] = p.lowered(target[i])
		}
	}
	stretches := p.align(strings.Fields(prose.Tidy(neutral)), target)
	var source []string
	for i, s := range stretches {
		if !s.habit || (len(s.neutral) == 0 || len(s.stylized) == 0) && !p.belongs(source, stretches, i) {
			source = append(source, s.stylized...)
		} else if len(s.neutral) > 0 {
			source = append(source, p.dressed(s, opens(source))...)
		}
	}
	pared, stylized := strings.Join(source, " "), strings.Join(target, " ")
	if neutral == capitalised(neutral) {
		pared = capitalised(pared)
	}
	return pared + prose.LostStop(prose.Tidy(neutral), stylized), stylized
}

func (p Parer) align(neutral, stylized []string) (all []stretch) {
	done := 0
	for _, g := range metrics.Gaps(prose.Each(neutral, bare), prose.Each(stylized, bare)) {
		all, done = append(all, stretch{stylized: stylized[done:g.Start]}), g.End
		all = append(all, p.peel(neutral[g.From:g.To], stylized[g.Start:g.End])...)
	}
	return append(all, stretch{stylized: stylized[done:]})
}

// peel parts a gap into the habits at its ends, and the rest.
func (p Parer) peel(neutral, stylized []string) []stretch {
	n, m := len(neutral), len(stylized)
	if all, _ := p.habitual(neutral, stylized); all {
		return []stretch{{neutral, stylized, true}}
	}
	rest := func(neutral, stylized []string) []stretch {
		if len(neutral) == 0 || len(stylized) == 0 {
			return []stretch{{stylized: stylized}}
		}
		return p.peel(neutral, stylized)
	}
	for _, size := range [][2]int{{2, 2}, {2, 1}, {1, 2}, {1, 1}} {
		i, j := size[0], size[1]
		if i > n || j > m {
			continue
		}
		if _, swaps := p.habitual(neutral[:i], stylized[:j]); swaps {
			return append([]stretch{{neutral[:i], stylized[:j], true}}, rest(neutral[i:], stylized[j:])...)
		}
		if _, swaps := p.habitual(neutral[n-i:], stylized[m-j:]); swaps {
			return append(rest(neutral[:n-i], stylized[:m-j]), stretch{neutral[n-i:], stylized[m-j:], true})
		}
	}
	return []stretch{{stylized: stylized}}
}

// habitual reports whether all of a stretch's edits are habits, and whether each of those also has words on both sides.
func (p Parer) habitual(neutral, stylized []string) (all, swaps bool) {
	a, b := spelt(strings.Join(neutral, " ")), spelt(strings.Join(stylized, " "))
	gaps := metrics.Gaps(a, b)
	all = !slices.ContainsFunc(gaps, func(g metrics.Gap) bool { return !p.known(a[g.From:g.To], b[g.Start:g.End]) })
	return all, all && !slices.ContainsFunc(gaps, func(g metrics.Gap) bool { return g.From == g.To || g.Start == g.End })
}

// known is one habit, or several side by side.
func (p Parer) known(a, b []string) bool {
	if p.uses[runs(a, b)] >= habitUses {
		return true
	}
	for i := 1; i < len(a) && i <= longestEdit; i++ {
		for j := 1; j < len(b) && j <= longestEdit; j++ {
			if p.uses[runs(a[:i], b[:j])] >= habitUses && p.known(a[i:], b[j:]) {
				return true
			}
		}
	}
	return false
}

// belongs reports whether words that only one side has are grammar, as in "I know not" and "I do know", or the author's usual
// opening. Else they are mostly a "sir" that the teacher has left out, and a model would put that anywhere.
func (p Parer) belongs(before []string, stretches []stretch, at int) bool {
	s := stretches[at]
	own := slices.Concat(s.neutral, s.stylized)
	words := spelt(strings.Join(own, " "))
	if len(before) == 0 {
		return len(s.neutral) == 0 && p.openings[strings.Join(words, " ")] >= openingShare
	} else if !endsInLetter(before[len(before)-1]) || !endsInLetter(own[len(own)-1]) {
		return false
	}
	for i, other := range stretches {
		across := other.neutral
		if len(s.neutral) > 0 {
			across = other.stylized
		}
		if i != at && other.habit && len(among(words, spelt(strings.Join(across, " ")))) > 0 { // they have moved
			return true
		}
	}
	return len(s.neutral) == 0 && p.uses[runs(nil, words)] >= insertionUses
}

// dressed gives a stretch's neutral words the punctuation that stands around the author's, and the capital of their place.
func (p Parer) dressed(s stretch, opening bool) []string {
	text, author := p.lowered(strings.TrimFunc(strings.Join(s.neutral, " "), isMark)), strings.Join(s.stylized, " ")
	if opening {
		text = capitalised(text)
	}
	lead, _, _ := strings.Cut(author, strings.TrimLeftFunc(author, isMark))
	return strings.Fields(lead + text + author[len(strings.TrimRightFunc(author, isMark)):])
}

// lowered takes the capital from a text's first word, if that is no name.
func (p Parer) lowered(text string) string {
	word, _, _ := strings.Cut(text, " ")
	if letters := prose.Letters(word); len(letters) > 1 && p.lower[bare(word)] > 0 && word != strings.ToUpper(word) || letters == "a" {
		return strings.ToLower(word) + text[len(word):]
	}
	return text
}

func capitalised(text string) string {
	_, size := utf8.DecodeRuneInString(text)
	return strings.ToUpper(text[:size]) + text[size:]
}

// opens reports whether a sentence may start after these words.
func opens(before []string) bool {
	return len(before) == 0 || strings.ContainsAny(before[len(before)-1], ".?!")
}

func bare(word string) string { return strings.Join(prose.Words(word), " ") }

// isMark leaves an apostrophe with its word, as in "'tis".
func isMark(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) && r != '\'' }

func endsInLetter(word string) bool {
	last, _ := utf8.DecodeLastRuneInString(word)
	return unicode.IsLetter(last)
}
