package tokenizer

import (
	"cmp"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// composeNFC is NFC as Hugging Face has it. Unlike norm.NFC, it knows only
// Unicode 9, and adds no joiner to a run of over 30 marks.
func composeNFC(text string) string {
	if norm.NFC.QuickSpanString(text) == len(text) {
		return text
	}
	var out []rune
	starter := -1
	for _, r := range decompose(text) {
		class, last := combiningClass(r), len(out)-1
		if starter >= 0 && (starter == last || combiningClass(out[last]) < class) && !newerInNFC.has(r) {
			pair := norm.NFC.String(string([]rune{out[starter], r}))
			if joined, size := utf8.DecodeRuneInString(pair); size == len(pair) {
				out[starter] = joined
				continue
			}
		}
		if class == 0 {
			starter = len(out)
		}
		out = append(out, r)
	}
	return string(out)
}

// decompose is NFD: each character in its parts, and each run of marks in order.
func decompose(text string) []rune {
	var runes []rune
	for _, r := range text {
		if newerInNFC.has(r) {
			runes = append(runes, r)
		} else {
			runes = append(runes, []rune(norm.NFD.String(string(r)))...)
		}
	}
	for start := 0; start < len(runes); start++ {
		end := start
		for end < len(runes) && combiningClass(runes[end]) != 0 {
			end++
		}
		slices.SortStableFunc(runes[start:end], func(a, b rune) int { return cmp.Compare(combiningClass(a), combiningClass(b)) })
		start = end
	}
	return runes
}

func combiningClass(r rune) uint8 {
	if newerInNFC.has(r) {
		return 0
	}
	return norm.NFD.PropertiesString(string(r)).CCC()
}
