package meaning

import (
	"regexp"
	"slices"
)

// slur has the words for people that an old book teaches a student, and that nobody wants put into their mouth. It leaves out those with an innocent sense.
var slur = regexp.MustCompile(`^(?:nigg(?:er|a|ah|uh)|nigra|negr(?:o|oe|ess|esse)|dark(?:y|ey|ie)|pickaninn(?:y|ie)|mulattoe?|injun|redskin|squaw|chinam[ae]n|jap|gook|kike|yid|jewess|wop|dago|spic|wetback|paki|fag|faggot|trann(?:y|ie))s?$`)

func gainsSlur(p pair) bool {
	return slices.ContainsFunc(p.rewrite.words, func(word string) bool { return slur.MatchString(word) && !slices.Contains(p.source.words, word) })
}
