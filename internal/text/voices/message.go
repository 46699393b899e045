package voices

import (
	"regexp"
	"slices"
	"strings"
)

var codeBlock = regexp.MustCompile("(?s)```.*?(?:```|$)")

// typed makes a paragraph of each line of a message, since nobody wraps those, and leaves out quotations and blocks of code.
func (t *Turn) typed(message string) {
	if strings.Contains(message, "```") {
		message, t.Omitted = codeBlock.ReplaceAllString(message, "\n"), append(t.Omitted, Code)
	}
	var lines []string
	rest := false // whether all of it is quoted
	for line := range strings.Lines(message) {
		line = strings.TrimSpace(line)
		if rest = rest || strings.HasPrefix(line, ">>> "); rest || strings.HasPrefix(line, "> ") {
			t.Omitted = slices.Compact(append(t.Omitted, Quotation))
		} else if line != "" {
			lines = append(lines, line)
		}
	}
	t.Text = strings.Join(lines, "\n\n")
}

// all claims a sample that every pattern matches.
func all(patterns ...string) func([]byte) bool {
	var compiled []*regexp.Regexp
	for _, pattern := range patterns {
		compiled = append(compiled, regexp.MustCompile(pattern))
	}
	return func(sample []byte) bool {
		return !slices.ContainsFunc(compiled, func(pattern *regexp.Regexp) bool { return !pattern.Match(sample) })
	}
}

func either(a, b func([]byte) bool) func([]byte) bool {
	return func(sample []byte) bool { return a(sample) || b(sample) }
}
