package voices

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/idiolect/idiolect/internal/text/segment"
)

// mostAttributionLines is how far a mail program may wrap the line that introduces a quotation.
const mostAttributionLines = 3

// A quotation without marks is told by the shape of what introduces it, which is the same in any language.
var (
	address = regexp.MustCompile(`[^\s@]@[\pL\d-]+\.\pL`)
	day     = regexp.MustCompile(`\b(?:19|20)\d\d\b|\d\d?[./-]\d\d?[./-]\d\d`)
	hour    = regexp.MustCompile(`\d[:.]\d\d`)
	// field is a line of a header, such as "From: ...".
	field = regexp.MustCompile(`^\*?(\pL[\pL-]{0,14}(?: \pL{1,8})?) ?\*?[:：]\*?(?:\s+(.*)|([^\s/].*))?$`)
	// titledRule stands over a message that is forwarded or answered.
	titledRule = regexp.MustCompile(`^-{2,} ?\pL[\pL '’:]+ ?-{2,}$|^Begin forwarded message:`)
	// namedAfter is a time, and then a name and a verb.
	namedAfter = regexp.MustCompile(`\d[:.]\d\d\b.{0,16}?[ ,]\P{Ll}*\p{Lu}\pL+.* \p{Ll}+(?:\(\pL+\))? ?:$`)
	wrote      = regexp.MustCompile(`\s(?:wrote|writes):$`)
	// verbAfter is an address and then one word, where a colon is left out.
	verbAfter  = regexp.MustCompile(`@\S+ \p{Ll}+[ -]*$`)
	replyMarks = regexp.MustCompile(`^(?:\pL{1,4} ?: *)+`)
)

// unquote blanks the lines of other people's messages, and reports whether there were any.
func unquote(lines []string, subject string) (found bool) {
	bare := make([]string, len(lines))
	for i, line := range lines {
		bare[i] = strings.TrimSpace(line)
	}
	marked := func(i int) bool { return i < len(bare) && strings.HasPrefix(bare[i], ">") }
	for i := 0; i < len(bare); i++ {
		from, next := i, i+1
		for bare[i] != "" && next < len(bare) && bare[next] == "" {
			next++
		}
		switch {
		case bare[i] == "":
			continue
		case marked(i):
			if first, _ := utf8.DecodeRuneInString(strings.Join(bare[i+1:min(len(bare), i+2)], "")); unicode.IsLower(first) && len(bare[i]) >= shortestWrapped && !segment.Finished(bare[i]) {
				bare[i+1] = "> " + bare[i+1] // a mail program has wrapped it
			}
		case titledRule.MatchString(bare[i]) || headed(bare[i:], subject):
			i = len(bare) - 1
		default:
			if from = attribution(bare[:i+1], marked(next)); from < 0 {
				continue
			} else if !marked(next) {
				i = len(bare) - 1
			}
		}
		clear(lines[from : i+1])
		found = true
	}
	return found
}

// attribution returns where the last lines start to introduce a quotation, or -1. They end in a colon, and it takes less to be sure if marks follow.
func attribution(lines []string, marksFollow bool) int {
	last := len(lines) - 1
	if !strings.HasSuffix(lines[last], ":") && !strings.HasSuffix(lines[last], "：") && !address.MatchString(lines[last]) {
		return -1
	}
	best, most := -1, 0
	for from := last; from >= 0 && from > last-mostAttributionLines && lines[from] != "" && lines[from][0] != '>' && (from == last || !segment.Finished(lines[from]) || hour.MatchString(lines[from])); from-- {
		text, signs := strings.Join(lines[from:], " "), 0
		if len(text) > 400 {
			break
		}
		for _, sign := range []*regexp.Regexp{address, day, hour, wrote, namedAfter} {
			if sign.MatchString(text) {
				signs++
			}
		}
		colon := strings.HasSuffix(text, ":") || strings.HasSuffix(text, "：")
		sure := colon && (signs >= 3 || signs == 2 && (address.MatchString(text) || wrote.MatchString(text))) || signs >= 3 && verbAfter.MatchString(text)
		if (signs > most || signs == most && from < last && lines[from+1][0] == '<') && (sure || marksFollow && (colon || signs > 1)) {
			best, most = from, signs
		}
	}
	return best
}

// headed reports whether some lines start with the header of another message: a run of fields that starts with an address, has one and a date, or has the subject.
func headed(lines []string, subject string) bool {
	var values []string
	for i := 0; i < min(len(lines), 20); i++ {
		if match := field.FindStringSubmatch(lines[i]); match != nil {
			values = append(values, match[2]+match[3])
			if strings.EqualFold(match[1], "subject") && len(values) > 2 {
				return true
			}
		} else if i == 0 || lines[i] != "" && !address.MatchString(lines[i]) {
			break
		} else { // a long list of addresses is wrapped
			values[len(values)-1] += lines[i]
		}
	}
	topic := replyMarks.ReplaceAllString(subject, "")
	return len(values) >= 2 && slices.ContainsFunc(values, address.MatchString) && slices.ContainsFunc(values, day.MatchString) ||
		len(values) >= 3 && (address.MatchString(values[0]) || topic != "" && slices.ContainsFunc(values[1:], func(v string) bool { return replyMarks.ReplaceAllString(v, "") == topic }))
}
