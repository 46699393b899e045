package prose

import (
	"regexp"
	"slices"
	"strings"

	"github.com/idiolect/idiolect/internal/text/language"
)

var (
	// opening is a sentence's first word, if that has a capital and is no contraction.
	opening = regexp.MustCompile(`^[^\pL\pN]*(\p{Lu}\pL+)(?:['’]s\b|[^\pL'’]|$)`)
	// inner is any later word with a capital, unless it follows a mark after which a sentence may start.
	inner = regexp.MustCompile(`[\pL\pN,] +(\p{Lu}\pL+)`)
	// idioms hold a Chinese character of denial, and deny nothing.
	idioms = regexp.MustCompile(`非常|不过|不久|不少|不禁|不一会|不断|不管|不论|无论|无数|未来|莫非|不由|不觉|不料|不仅|不但`)
)

// Betrays names the way in which a rewrite plainly says something else than its source, or returns nothing:
// negation, name, number, person or loop. Common tells a first word that is no name.
func Betrays(source, rewrite string, common func(word string) bool) string {
	before, after := Words(source), Words(rewrite)
	switch chinese := language.Detect([]string{source}) == language.Chinese; {
	case flips(source, rewrite, chinese):
		return "negation"
	case losesName(source, rewrite, common):
		return "name"
	case !SameNumbers(source, rewrite) || !chinese && losesNumber(source, rewrite): // many Chinese words hold a numeral
		return "number"
	case ShiftsPerson(before, after):
		return "person"
	case repeats(after) > repeats(before):
		return "loop"
	}
	return ""
}

// StartsLooping reports whether Betrays finds a loop in every rewrite that starts so. Its last word may be unfinished.
func StartsLooping(source, start string) bool {
	words := Words(start)
	return repeats(words[:max(0, len(words)-1)]) > repeats(Words(source))
}

// flips allows a denial to be doubled, as older English does. Chinese ones are too loosely counted to say more than whether there is any.
func flips(source, rewrite string, chinese bool) bool {
	before, after := Negations(idioms.ReplaceAllString(source, "")), Negations(idioms.ReplaceAllString(rewrite, ""))
	return (before == 0) != (after == 0) || after < before && !chinese
}

func losesName(source, rewrite string, common func(string) bool) bool {
	var names []string
	if first := opening.FindStringSubmatch(source); first != nil && !common(first[1]) {
		names = append(names, first[1])
	}
	for rest := source; ; {
		at := inner.FindStringSubmatchIndex(rest)
		if at == nil {
			letters := Letters(rewrite)
			return slices.ContainsFunc(names, func(name string) bool { return !strings.Contains(letters, Letters(name)) })
		}
		names, rest = append(names, rest[at[2]:at[3]]), rest[at[2]:]
	}
}

func losesNumber(source, rewrite string) bool {
	kept := Numbers(rewrite)
	return slices.ContainsFunc(Numbers(source), func(n Number) bool {
		return n.Value != 1 && !slices.ContainsFunc(kept, func(k Number) bool { return k.Value == n.Value })
	})
}

// repeats counts the places where a word comes a third time running, or a phrase of three words or more a second time.
func repeats(words []string) (places int) {
	for size := 1; 2*size <= len(words); size++ {
		run := 0
		for i := size; i < len(words); i++ {
			if run++; words[i] != words[i-size] {
				run = 0
			} else if size < 3 && run == 2*size || size >= 3 && run == size {
				places++
			}
		}
	}
	return places
}
