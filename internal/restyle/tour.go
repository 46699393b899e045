package restyle

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/idiolect/idiolect/internal/inference"
)

const (
	mostDetours   = 8  // to a sentence of up to so many tokens as the next
	shortTour     = 32 // a longer one has more in proportion
	longestDetour = 10 // in tokens, with those by which it rejoins
	rejoining     = 3  // so many of the source's tokens in a row end a detour

	// In nats.
	leastOdds    = 0.5  // of a detour's first token
	leastPromise = -2.5 // those and its log probability together
	holdGain     = 2
)

// detour leaves a source at a plausible word of the author's, and rejoins it as soon as it can.
type detour struct {
	from, to int // the source's tokens that it replaces; to is 0 unless it has rejoined
	tokens   []int64
	logProbs []float32
	promise  float32
}

// tour has an adapter copy a source, and notes where it would have left it. It then takes the most promising of those detours,
// from the last to the first, so that the copy is never read again.
type tour struct {
	codec
	odds   map[int64]float32
	source []int64 // with the end token

	copied  int
	settled int // the first place that is not just after a token which the adapter did not foresee
	detours []detour
	ended   int // of the detours
}

// guide is an inference.Guide.
func (t *tour) guide(next inference.Next) (kept int, token int64, done bool) {
	if t.copied < len(t.source) {
		t.note(next)
		if t.copied++; t.copied < len(t.source) {
			return t.copied - 1, t.source[t.copied-1], false
		}
		slices.SortStableFunc(t.detours, func(a, b detour) int { return cmp.Compare(b.promise, a.promise) })
		t.detours = t.detours[:min(len(t.detours), mostDetours*max(shortTour, len(t.source))/shortTour)]
		slices.SortStableFunc(t.detours, func(a, b detour) int { return b.from - a.from })
	} else if !t.extend(&t.detours[t.ended], next) {
		t.ended++
	}
	if t.ended == len(t.detours) {
		return 0, 0, true
	}
	d := t.detours[t.ended]
	return d.from + len(d.tokens) - 1, d.tokens[len(d.tokens)-1], false
}

// note keeps the author's words that could stand at the place which the copy has come to. After words that the adapter would never have written, its guesses mean little.
func (t *tour) note(next inference.Next) {
	unsettled := t.copied < t.settled
	if !slices.Contains(next.Tokens, t.source[t.copied]) {
		t.settled = t.copied + 1 + rejoining
	}
	if unsettled {
		return
	}
	wordy := func(r rune) bool { return unicode.IsLetter(r) || r == '\'' }
	for i, token := range next.Tokens {
		voice, logProb := authorlike(t.odds, next.Tokens[i:i+1]), next.LogProbs[i]
		if voice >= leastOdds && logProb >= leastLogProb && voice+logProb >= leastPromise &&
			token != t.source[t.copied] && token != t.EOSID && strings.ContainsFunc(t.spelling(token), wordy) && !t.capitalises(token, t.copied) {
			t.detours = append(t.detours, detour{from: t.copied, tokens: []int64{token}, logProbs: []float32{logProb}, promise: voice + logProb})
		}
	}
}

// extend adds a token, and reports whether the detour goes on. Once it has a token of the source, it is held to the one after that.
func (t *tour) extend(d *detour, next inference.Next) bool {
	scores, rest := slices.Clone(next.LogProbs), t.source[d.from:]
	push(t.odds, detourPush, 0)(t.source, slices.Concat(t.source[:d.from], d.tokens), next.Tokens, scores)
	best := -1
	for i, token := range next.Tokens {
		if index(rest, []int64{d.tokens[len(d.tokens)-1], token}) >= 0 {
			scores[i] += holdGain
		}
		if (best < 0 || scores[i] > scores[best]) && !t.capitalises(token, d.from) {
			best = i
		}
	}
	if best < 0 || next.LogProbs[best] < leastLogProb {
		return false
	}
	d.tokens, d.logProbs = append(d.tokens, next.Tokens[best]), append(d.logProbs, next.LogProbs[best])
	if next.Tokens[best] == t.EOSID {
		d.to = len(t.source)
	} else if at := index(rest, d.tokens[max(0, len(d.tokens)-rejoining):]); len(d.tokens) >= rejoining && at >= 0 {
		d.to = d.from + at + rejoining
	}
	return d.to == 0 && len(d.tokens) < longestDetour
}

func (t *tour) spelling(token int64) string { return t.tokenizer.Decode([]int64{token}) }

// capitalises reports a token that is one of the source's next few but for its capitals, as verse has them at the start of a line.
func (t *tour) capitalises(token int64, from int) bool {
	own := t.spelling(token)
	lower := strings.ToLower(own)
	return lower != own && slices.ContainsFunc(t.source[from:min(len(t.source), from+longestDetour)], func(other int64) bool { return t.spelling(other) == lower })
}

// index is where some tokens first stand in a row, or -1.
func index(tokens, part []int64) int {
	for at := 0; at+len(part) <= len(tokens); at++ {
		if slices.Equal(tokens[at:at+len(part)], part) {
			return at
		}
	}
	return -1
}

// taking is the source with some detours, which are apart.
func (t *tour) taking(detours ...detour) inference.Hypothesis {
	var tokens []int64
	at := 0
	for _, d := range slices.SortedFunc(slices.Values(detours), func(a, b detour) int { return a.from - b.from }) {
		tokens, at = slices.Concat(tokens, t.source[at:d.from], d.tokens), d.to
	}
	tokens = append(tokens, t.source[at:]...)
	return inference.Hypothesis{Tokens: tokens[:len(tokens)-1], Ended: true}
}
