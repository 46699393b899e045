package llm

import (
	"regexp"
	"strconv"

	"github.com/idiolect/idiolect/schemas"
)

var (
	scale  = regexp.MustCompile(`(?i)\b1 ?(?:to|-|–|到) ?10\b|(?:/|out of) ?10\b`)
	figure = regexp.MustCompile(`-?\d+(?:\.\d+)?`)
)

// mark is the only number in a reply, beside those of the scale. It is 0 if there is none, or several, or it is off the scale.
func mark(reply schemas.Reply) float64 {
	text := thinking.ReplaceAllString(reply.Text, "")
	figures := figure.FindAllString(scale.ReplaceAllString(text, " "), -1)
	if len(figures) != 1 || reply.FinishReason == finishLength || thinkingTag.MatchString(text) {
		return 0
	}
	if value, _ := strconv.ParseFloat(figures[0], 64); value >= 1 && value <= 10 {
		return value
	}
	return 0
}
