// Package segment finds sentences in English and Chinese. Unicode's rules (UAX #29) propose the
// boundaries, and those here know what they do not: abbreviations, brackets, ellipses and lists.
package segment

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/sentences"
)

const (
	stops   = ".!?…。！？"
	closers = `"'”’»)]」』）》_*`
	openers = "“‘«([「『（《"

	// reach is how many bytes on either side of a boundary decide it.
	reach = 200
)

var (
	// A title never ends a sentence.
	titles = strings.Fields("mr mrs ms messrs mme mlle dr prof rev hon st mt ft gen col capt cpt lt sgt maj gov sen rep pres v vs cf viz e.g i.e approx")
	// These end one only before a word that usually starts one.
	shortForms = strings.Fields("jr sr esq al etc inc ltd co corp dept ave blvd rd bros")
	// These are also words, so they count only before a number.
	beforeNumber = strings.Fields("no nos n° vol fig ch p pp sec art c ca jan feb mar apr jun jul aug sep sept oct nov dec")
	starters     = strings.Fields("a after an and are as at but can did do does for he her here his how however i if in is it its let my no now on our " +
		"she so that the their then there these they this those was we were what when where which who why yes yet you your")

	dotted = regexp.MustCompile(`^(?:\pL{1,2}\.)+\pL{1,2}$`)
	// Unicode does not count this character as an end.
	ellipsis = regexp.MustCompile(`…+["'”’»]* +["“‘]?\p{Lu}\p{Ll}`)
)

// Ends returns the offset after each sentence of a paragraph, with the space that follows it. The last is its length.
func Ends(text string) []int {
	items, markers := listItems(text)
	ends := append(items, len(text))
	for found := sentences.FromString(text); found.Next(); {
		if at := beforeOpeners(text, found.End()); !markers[at] && breaks(text[max(0, at-reach):at], text[at:min(len(text), at+reach)]) {
			ends = append(ends, at)
		}
	}
	if strings.Contains(text, "…") {
		for _, match := range ellipsis.FindAllStringIndex(text, -1) {
			ends = append(ends, match[0]+strings.LastIndexByte(text[match[0]:match[1]], ' ')+1)
		}
	}
	slices.Sort(ends)
	return slices.Compact(ends)
}

// Finished reports whether a text ends as a sentence does.
func Finished(text string) bool {
	last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(strings.TrimSpace(text), closers+" "))
	return strings.ContainsRune(stops, last)
}

// beforeOpeners gives back an opening mark, which Unicode's rules leave with the sentence before when no space parts them.
func beforeOpeners(text string, at int) int {
	if at == len(text) {
		return at
	}
	return len(strings.TrimRight(text[:at], openers))
}

func breaks(before, after string) bool {
	if strings.HasSuffix(before, " .") { // which starts a name, such as .NET
		return false
	}
	before = strings.TrimRightFunc(before, unicode.IsSpace)
	start := strings.TrimLeft(after, openers+`"'_*`)
	next, _ := utf8.DecodeRuneInString(start)
	if unicode.IsLower(next) || !Finished(before) || strings.HasSuffix(before, "》") || bracketed(before, after) || !strings.ContainsFunc(after, alphanumeric) {
		return false
	}
	nextWord := start[:len(start)-len(strings.TrimLeftFunc(start, unicode.IsLetter))]
	bare := strings.TrimRight(before, closers)
	stem := strings.TrimRight(bare, ". ")
	switch dots := strings.Count(bare[len(stem):], "."); {
	case dots == 3:
		return nextWord != "I" && !strings.HasSuffix(stem, "[")
	case dots != 1 || bare != before || len(stem) < len(bare)-1:
		return true
	}
	rest := strings.TrimRightFunc(stem, func(r rune) bool { return unicode.IsLetter(r) || strings.ContainsRune(".°'’", r) })
	return ends(rest, strings.TrimLeft(stem[len(rest):], "'’."), nextWord, unicode.IsDigit(next))
}

// ends decides on a full stop after a word.
func ends(earlier, word, nextWord string, numberFollows bool) bool {
	lower := strings.ToLower(word)
	switch {
	case slices.Contains(titles, lower), numberFollows && slices.Contains(beforeNumber, lower):
		return false
	case word == "I" && !endsInName(earlier):
		return true
	case slices.Contains(shortForms, lower), dotted.MatchString(word), utf8.RuneCountInString(word) == 1 && lower != word:
		return slices.Contains(starters, strings.ToLower(nextWord)) && (len(nextWord) > 1 || len(word) > 1) // J. A. Smith
	}
	return true
}

func endsInName(text string) bool {
	words := strings.Fields(text)
	if len(words) < 2 { // the first word has a capital anyway
		return false
	}
	last := words[len(words)-1]
	first, _ := utf8.DecodeRuneInString(last)
	return unicode.IsUpper(first) && !strings.ContainsFunc(last, unicode.IsPunct)
}

// bracketed reports a place within a title, or an aside that its sentence goes on after.
func bracketed(before, after string) bool {
	for _, pair := range [][2]string{{"《", "》"}, {"(", ")"}, {"（", "）"}} {
		opened := strings.LastIndex(before, pair[0])
		inside, _, closed := strings.Cut(after, pair[1])
		if opened > strings.LastIndex(before, pair[1]) && closed && !strings.Contains(inside, pair[0]) &&
			(pair[0] == "《" || opened > 0 && !Finished(before[:opened])) {
			return true
		}
	}
	return false
}

func alphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
