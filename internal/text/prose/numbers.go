package prose

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Number is a number that a text states.
type Number struct {
	Value  float64
	Digits bool // whether it is written in figures
}

var (
	numberToken = regexp.MustCompile(`\d+(?:,\d{3})*(?:\.\d+)?|\p{Han}|[a-z]+|[^\s-]`)

	smallNumbers = numbered(map[float64]string{
		0: "zero 零 〇", 1: "one 一", 2: "two twain twice second 二 两 兩", 3: "three thrice third 三", 4: "four fourth 四", 5: "five fifth 五",
		6: "six sixth 六", 7: "seven seventh 七", 8: "eight eighth 八", 9: "nine ninth 九", 10: "ten tenth", 11: "eleven eleventh",
		12: "twelve twelfth", 13: "thirteen", 14: "fourteen", 15: "fifteen", 16: "sixteen", 17: "seventeen", 18: "eighteen", 19: "nineteen",
		20: "twenty 廿", 30: "thirty 卅", 40: "forty", 50: "fifty", 60: "sixty threescore", 70: "seventy", 80: "eighty fourscore", 90: "ninety",
	})
	multipliers = numbered(map[float64]string{10: "十", 12: "dozen", 100: "hundred 百", 1e3: "thousand 千", 1e4: "万 萬", 1e6: "million", 1e8: "亿 億", 1e9: "billion", 1e12: "trillion"})
)

func numbered(spellings map[float64]string) map[string]float64 {
	values := map[string]float64{}
	for value, words := range spellings {
		for word := range strings.FieldsSeq(words) {
			values[word] = value
		}
	}
	return values
}

// Numbers reads figures, and English and Chinese number words.
func Numbers(text string) (numbers []Number) {
	var current Number // its Value is the groups that a multiplier has closed
	var open float64   // what the next multiplier applies to
	var started bool
	finish := func() {
		if started {
			numbers = append(numbers, Number{current.Value + open, current.Digits})
		}
		current, open, started = Number{}, 0, false
	}
	for _, token := range numberToken.FindAllString(strings.ToLower(norm.NFKC.String(text)), -1) {
		value, small := smallNumbers[token]
		switch factor, multiplies := multipliers[token]; {
		case token[0] >= '0' && token[0] <= '9':
			finish()
			open, _ = strconv.ParseFloat(strings.ReplaceAll(token, ",", ""), 64)
			current.Digits, started = true, true
		case small:
			if tens := !current.Digits && open >= 20 && int(open)%10 == 0 && value < 10; open > 0 && !tens {
				finish()
			}
			open, started = open+value, true
		case multiplies:
			if factor > current.Value { // as in two hundred thousand
				open, current.Value = open+current.Value, 0
			}
			if open == 0 {
				open = 1
			}
			current.Value, open, started = current.Value+open*factor, 0, true
		case token != "and" || open > 0 || current.Digits:
			finish()
		}
	}
	finish()
	return numbers
}

// SameNumbers reports whether two texts agree in their numbers. One in figures must be on both sides, though it may
// be spelled out. One in words may be idiom, and may go missing as long as no other takes its place.
func SameNumbers(a, b string) bool {
	inA, inB := Numbers(a), Numbers(b)
	only := func(these, others []Number) []Number {
		return slices.DeleteFunc(slices.Clone(these), func(n Number) bool {
			return n.Value == 1 && !n.Digits || slices.ContainsFunc(others, func(other Number) bool { return other.Value == n.Value })
		})
	}
	lost, gained := only(inA, inB), only(inB, inA)
	return (len(lost) == 0 || len(gained) == 0) && !slices.ContainsFunc(slices.Concat(lost, gained), func(n Number) bool { return n.Digits })
}
