package prose

import (
	"regexp"
	"strings"
)

var word = regexp.MustCompile(`\p{Han}|(?:[^\P{L}\p{Han}]|[\pN\pM])+(?:'\pL+)*`)

// Words are in lower case, and keep an apostrophe within them. Each Chinese character is one.
func Words(text string) []string {
	return word.FindAllString(strings.ToLower(strings.ReplaceAll(text, "’", "'")), -1)
}

// Gained lists the words that a rewrite has more often than its source does, each once.
func Gained(source, rewrite string) []string { return Surplus(Words(rewrite), Words(source)) }

// Surplus lists the words that the first list has more often than the second, each once.
func Surplus(words, others []string) (surplus []string) {
	left := map[string]int{}
	for _, w := range others {
		left[w]++
	}
	for _, w := range words {
		if left[w]--; left[w] == -1 {
			surplus = append(surplus, w)
		}
	}
	return surplus
}

// Change is the share of two texts' pairs of neighbouring words that the other lacks: 0 for a copy, and 1 if they have none in common.
func Change(source, rewrite string) float64 {
	surplus, all, differing := map[[2]string]int{}, 0, 0
	for side, text := range []string{source, rewrite} {
		before := ""
		for _, w := range append(Words(text), "") {
			surplus[[2]string{before, w}] += 1 - 2*side
			before, all = w, all+1
		}
	}
	for _, n := range surplus {
		differing += max(n, -n)
	}
	return float64(differing) / float64(all)
}
