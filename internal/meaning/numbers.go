package meaning

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// number is a number that a text states.
type number struct {
	value  float64
	digits bool // whether it is written in figures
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

// numbers reads figures, and English and Chinese number words.
func numbers(text string) (found []number) {
	var current number // its value is the groups that a multiplier has closed
	var open float64   // what the next multiplier applies to
	var started bool
	finish := func() {
		if started {
			found = append(found, number{current.value + open, current.digits})
		}
		current, open, started = number{}, 0, false
	}
	for _, token := range numberToken.FindAllString(strings.ToLower(norm.NFKC.String(text)), -1) {
		value, small := smallNumbers[token]
		switch factor, multiplies := multipliers[token]; {
		case token[0] >= '0' && token[0] <= '9':
			finish()
			open, _ = strconv.ParseFloat(strings.ReplaceAll(token, ",", ""), 64)
			current.digits, started = true, true
		case small:
			if tens := !current.digits && open >= 20 && int(open)%10 == 0 && value < 10; open > 0 && !tens {
				finish()
			}
			open, started = open+value, true
		case multiplies:
			if factor > current.value { // as in two hundred thousand
				open, current.value = open+current.value, 0
			}
			if open == 0 {
				open = 1
			}
			current.value, open, started = current.value+open*factor, 0, true
		case token != "and" || open > 0 || current.digits:
			finish()
		}
	}
	finish()
	return found
}

// SameNumbers reports whether two texts agree in their numbers. One in figures must be on both sides, though it may
// be spelled out. One in words may be idiom, and may go missing as long as no other takes its place.
func SameNumbers(a, b string) bool {
	inA, inB := numbers(a), numbers(b)
	only := func(these, others []number) []number {
		return slices.DeleteFunc(slices.Clone(these), func(n number) bool {
			return n.value == 1 && !n.digits || slices.ContainsFunc(others, func(other number) bool { return other.value == n.value })
		})
	}
	lost, gained := only(inA, inB), only(inB, inA)
	return (len(lost) == 0 || len(gained) == 0) && !slices.ContainsFunc(slices.Concat(lost, gained), func(n number) bool { return n.digits })
}

// changesNumber holds English to every number but one. Many Chinese words hold a numeral.
func changesNumber(p pair) bool {
	lacks := func(from, in string) bool {
		kept := numbers(in)
		return slices.ContainsFunc(numbers(from), func(n number) bool {
			return n.value != 1 && !slices.ContainsFunc(kept, func(k number) bool { return k.value == n.value })
		})
	}
	return !SameNumbers(p.source.text, p.rewrite.text) || !p.chinese && (lacks(p.source.text, p.rewrite.text) || lacks(p.rewrite.text, p.source.text) && !p.source.has("both couple pair"))
}
