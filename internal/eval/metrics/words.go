package metrics

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/idiolect/idiolect/internal/text/language"
)

// Splitting is a way to cut text into words, by sacreBLEU's name for it.
type Splitting string

// The splittings: mteval-v13a's, and the same with each Chinese character a word.
const (
	Spaced  Splitting = "13a"
	Chinese Splitting = "zh"
)

var (
	entities = [][2]string{{"<skipped>", ""}, {"-\n", ""}, {"\n", " "}, {"&quot;", `"`}, {"&amp;", "&"}, {"&lt;", "<"}, {"&gt;", ">"}}
	// Marks stand alone, except for apostrophes, for hyphens that follow no digit, and for points and commas within numbers.
	marks = []struct {
		pattern *regexp.Regexp
		spaced  string
	}{
		{regexp.MustCompile("([{-~\\[-` -&(-+:-@/])"), " $1 "},
		{regexp.MustCompile(`([^0-9])([.,])`), "$1 $2 "},
		{regexp.MustCompile(`([.,])([^0-9])`), " $1 $2"},
		{regexp.MustCompile(`([0-9])(-)`), "$1 $2 "},
	}
	// sacreBLEU's ranges. The first takes in general punctuation and symbols.
	chineseCharacter = regexp.MustCompile(`[\x{2001}-\x{2a6d}\x{2e80}-\x{2fdf}\x{2ff0}-\x{303f}\x{3100}-\x{312f}\x{31a0}-\x{31ef}\x{3200}-\x{4db5}` +
		`\x{4e00}-\x{9fbb}\x{f900}-\x{fa2d}\x{fa30}-\x{fa6a}\x{fa70}-\x{fad9}\x{fe10}-\x{fe1f}\x{fe30}-\x{fe4f}\x{ff00}-\x{ffef}]`)
)

// SplittingOf suits the script of some texts.
func SplittingOf(texts []string) Splitting {
	if language.Detect(texts) == language.Chinese {
		return Chinese
	}
	return Spaced
}

// Words cuts a text up.
func (s Splitting) Words(text string) []string {
	if s == Chinese {
		text = chineseCharacter.ReplaceAllString(strings.TrimSpace(text), " $0 ")
	} else {
		for _, entity := range entities {
			text = strings.ReplaceAll(text, entity[0], entity[1])
		}
		text = " " + text + " "
	}
	for _, mark := range marks {
		text = mark.pattern.ReplaceAllString(text, mark.spaced)
	}
	return strings.Fields(text)
}

// plainWords are runs of letters and digits in lower case, and single Chinese characters.
func plainWords(text string) []string {
	text = chineseCharacter.ReplaceAllString(strings.ToLower(text), " $0 ")
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// overlap counts the n-grams of two sequences, and those that they share.
func overlap(output, reference []string, n int) (inOutput, inReference, shared float64) {
	unmatched := map[string]int{}
	for i := 0; i+n <= len(reference); i++ {
		unmatched[strings.Join(reference[i:i+n], "\x00")]++
		inReference++
	}
	for i := 0; i+n <= len(output); i++ {
		gram := strings.Join(output[i:i+n], "\x00")
		if inOutput++; unmatched[gram] > 0 {
			unmatched[gram]--
			shared++
		}
	}
	return inOutput, inReference, shared
}

func characters(text string) []string { return strings.Split(text, "") }
