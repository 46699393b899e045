package voices

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/idiolect/idiolect/internal/text/segment"
)

const (
	// A mail program wraps no line that is shorter than this, in characters.
	shortestWrapped = 45
	// mostFooterLines may follow a rule, as a mailing list's do.
	mostFooterLines = 8
)

var (
	// closing is also how a greeting ends.
	closing = regexp.MustCompile(`(?i)^(?:\S+ ){0,3}\S+[,，]$|^(?:(?:best|kind|warm) )?(?:regards|wishes)[.!]?$|^(?:best|cheers|sincerely)$`)
	// device is the line that a mail program signs with.
	device     = regexp.MustCompile(`(?i)^[-–—\s]*(?:Sent (?:from|with|via)|Get Outlook for|Von meinem|Envoyé (?:de|depuis) mon|Enviado desde mi|Inviato da|发自我的).{0,40}$|Outlook \S+ (?:iOS|Android)$`)
	rule       = regexp.MustCompile(`^(?:[-_=*–—] ?){2,}$`)
	postscript = regexp.MustCompile(`^(?i:P\.? ?P?\.?S)\b`)
	link       = regexp.MustCompile(`://|www\.|\S@\S`)
	// disclaimer speaks of the message itself, and of who may read it.
	disclaimer = all(`(?i)\b(?:this (?:e-?mail|message|communication|transmission)|the information)\b`,
		`(?i)\b(?:confidential(?:ity)?|privileged|addressee|intended recipient)\b`, `(?is)^(?:.{120}|this e-?mail|this message|the information)`)
	// code is a line that assigns, calls, or ends as a statement does. Prose may, too, so it must be indented or have few spaces.
	code = regexp.MustCompile(`^(?:\t| {2,}).*(?:<-|:?= |\w\(.*\)|[{}])[^.?!]*$|^\s*(?:[\w.$\[\]]+ *(?:<-|:?=) *\S.*[^.?!]|[\w.:$]+\(.*\);?|.*\) ?\{|[{}]+;?)$`)

	mailCruft   = regexp.MustCompile(`\[(?:image|cid):[^\]]*\]| ?<https?:[^<>\s]+>`)
	mailto      = regexp.MustCompile(`<mailto:[^<>\s]+>`) // which may be all that shows a header's address
	lineEndings = strings.NewReplacer("\r\n", "\n", "\u00a0", " ", "\ufeff", "")
)

// written is what the sender of a message typed, and why the rest is left out.
func written(text, sender, subject string) (string, []Omission) {
	lines := strings.Split(mailCruft.ReplaceAllString(lineEndings.Replace(text), ""), "\n")
	var omitted []Omission
	quotes := unquote(lines, subject)
	if quotes {
		omitted = append(omitted, Quotation)
	}
	var paragraphs []string
	open, fenced := false, false // whether the last paragraph may go on, and whether a block of code does
	for _, raw := range lines {
		raw = mailto.ReplaceAllString(raw, "")
		line, last := strings.TrimSpace(raw), len(paragraphs)-1
		first, _ := utf8.DecodeRuneInString(line)
		switch fence := strings.HasPrefix(line, "```"); {
		case fence || fenced || code.MatchString(strings.TrimRight(raw, " ")):
			fenced, line, omitted = fenced != fence, "", append(omitted, Code)
		case line == "":
		case rule.MatchString(line):
			paragraphs, line = append(paragraphs, line), ""
		case last >= 0 && len(paragraphs[last]) < mostParagraph && (open || unicode.IsLower(first) && strings.HasSuffix(paragraphs[last], ",") && last > 0 && !closing.MatchString(paragraphs[last])):
			paragraphs[last] += "\n" + line
		default:
			paragraphs = append(paragraphs, line)
		}
		open = utf8.RuneCountInString(line) >= shortestWrapped
	}
	own := unsigned(paragraphs, sender, quotes)
	if len(own) < len(paragraphs) {
		omitted = append(omitted, Signature)
	}
	return strings.Join(own, "\n\n"), slices.Compact(omitted)
}

// unsigned leaves out the greeting and the signature. That ends where sentences start again, unless two dashes or a footer's rule began it.
// A mail program signs above the message that is answered, so only replies between quotations may follow its line.
func unsigned(paragraphs []string, sender string, quotes bool) (own []string) {
	given, _, _ := strings.Cut(sender, " ")
	var signing, footer bool
	for i, p := range paragraphs {
		name, rest := strings.TrimLeft(p, "-–—~ "), paragraphs[i+1:]
		switch {
		case postscript.MatchString(p):
			signing, footer = false, false
		case p == "--", disclaimer([]byte(p)),
			rule.MatchString(p) && len(rest) <= mostFooterLines && slices.ContainsFunc(rest, link.MatchString):
			footer = true
		case i == 0 && closing.MatchString(p), rule.MatchString(p):
			continue
		case device.MatchString(p) && strings.Count(p, " ") < 7:
			signing, footer = true, footer || !quotes && len(own) > 0 && !segment.Finished(p)
		case closing.MatchString(p),
			i > 0 && sender != "" && (strings.EqualFold(name, sender) || strings.EqualFold(name, given)):
			signing = true
		case sentence(p):
			signing = false
		}
		if !signing && !footer {
			own = append(own, p)
		}
	}
	return own
}

// sentence tells one from a line of a signature, such as "Acme Tools, Inc.", by its words in lower case.
func sentence(text string) bool {
	lower := 0
	for word := range strings.FieldsSeq(text) {
		if first, _ := utf8.DecodeRuneInString(word); unicode.IsLower(first) {
			lower++
		} else if unicode.Is(unicode.Han, first) {
			lower += 2
		}
	}
	return lower >= 2 && segment.Finished(text)
}
