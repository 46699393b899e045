package llm

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/schemas"
)

const (
	finishLength  = "length"
	finishRefusal = "refusal"

	flawCutOff   = "cut_off"
	flawRefused  = "refused"
	flawRambling = "rambling"
)

const aRewrite = `(?:rewrit\w*|rewrote|version|translation|paraphrase|rendering|neutral|plain|modern|sentence|text|message)`

var (
	thinkingTag = regexp.MustCompile(`(?i)</?(?:think|thinking|thought|reasoning)>|\[/?THINK\]|<\|channel\|>`)
	// thinking ends at the last closing tag. The opening one may have been part of the prompt.
	thinking   = regexp.MustCompile(`(?is)^.*(?:</(?:think|thinking|thought|reasoning)>|\[/THINK\]|<\|channel\|>final<\|message\|>)`)
	endOfTurn  = regexp.MustCompile(`(?:<\|(?:im_end|eot_id|end|return|endoftext)\|>|</s>|<end_of_turn>)$`)
	answerTags = regexp.MustCompile(`(?is)^<(?:answer|output|rewrite)>(.*)</(?:answer|output|rewrite)>$`)
	fence      = regexp.MustCompile("(?s)^```(?:[\\w-]*[ \t]*\n)?(.*?)```$")
	bold       = regexp.MustCompile(`^\*\*([^*]+)\*\*$`)
	// assent counts only before a preamble, or on a line of its own: a rewrite may well start with "Sure".
	assent   = regexp.MustCompile(`(?i)^(?:sure(?: thing)?|certainly|of course|okay|ok|absolutely)[!.,]`)
	preamble = regexp.MustCompile(`(?i)^[*#_ ]*(?:` +
		`(?:here(?:['’]s| is| are)|below is|this is|i(?:['’]ve| have)) [^:\n]{0,60}?\b` + aRewrite + `\b[^:\n]{0,60}` +
		`|(?:(?:in|the|a) )?(?:(?:` + aRewrite + `|english|answer|output|assistant|is|would be)[, ]*){1,6}` +
		`|(?:好的[，,。！]?)?(?:以下是|下面是|这是)?[^：:\n]{0,12}?(?:改写|译文|翻译|现代汉语|现代文|白话文?)[^：:\n]{0,12}` +
		`)[*_]*[:：][*_]*`)
	signOff = regexp.MustCompile(`(?is)\n\s*[(*_]*(?:note:|explanation:|let me know|i hope (?:this|that)|hope (?:this|that)|would you like|feel free|this (?:rewrite|version)|（?(?:注|说明|解释)[：:]|希望(?:这|对你|对您)).*$`)
	list    = regexp.MustCompile(`(?i)^(?:[-*•]|\d+[.)]|option \d)\s`)

	// declining is how a refusal starts. A sentence may start so too, if it says no itself.
	declining = regexp.MustCompile(`(?i)^(?:(?:i['’]m|i am) (?:so |very |really )?(?:sorry|afraid)|sorry|i apologi[sz]e|unfortunately)?[,.! ]*(?:but )?` +
		`i(?: can(?:not|['’]t| not)| won['’]t| will not| must decline|(?:['’]m| am) (?:unable|not able|not comfortable)(?: to)?) ` +
		`(?:help|assist|comply|fulfil|provide|rewrite|do that|do this|continue|process|generate|create|engage|complete)|^(?:抱歉|对不起)[，,].{0,6}(?:无法|不能)`)
	// saysNo leaves out denials such as "nothing" and "without", which would excuse too many refusals.
	saysNo = regexp.MustCompile(`(?i)\b(?:not|no|nay|nae|never|ne['’]er|nor|naught|nought|cannot|(?:can|din|win)na\w*|i wont|unable|beyond|refus\w+|declin\w+)\b|` +
		prose.ContractedNot + `|不|无|未|莫|勿`)
	// aboutTheTask is what a teacher says and an author does not.
	aboutTheTask = regexp.MustCompile(`(?i)\bas an ai\b|\blanguage model\b|\b(?:this|that|your) request\b|\bguidelines\b|\b(?:rewrite|rephrase) (?:this|that|it)\b|` +
		`\b(?:assist|help) with (?:that|this)\b|\b(?:provide|share|give me) (?:the|a) (?:sentence|text|message)\b`)
	selfReference = regexp.MustCompile(`(?i)\bas an ai\b|\bi(?:['’]m| am) (?:an ai|a language model)\b|\b(?:like|want) me to (?:rewrite|rephrase)\b`)
	aboutMachines = regexp.MustCompile(`(?i)\b(?:ai|language model|rewrite|rephrase)\b`)
)

var quotes = [][2]string{{`"`, `"`}, {"“", "”"}, {"'", "'"}, {"‘", "’"}, {"«", "»"}, {"「", "」"}, {"`", "`"}}

// answer takes the rewrite out of a reply, on one line, or says why there is none. A wrapper that
// the sentence itself has is part of the text, and stays.
func answer(reply schemas.Reply, sentence string) (text, flaw string) {
	text, sentence = strings.TrimSpace(reply.Text), strings.TrimSpace(sentence)
	if !thinkingTag.MatchString(sentence) {
		text = strings.TrimSpace(thinking.ReplaceAllString(text, ""))
	}
	for previous := ""; text != previous; {
		previous, text = text, unwrap(text, sentence)
	}
	var lines []string
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	text = strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
	novel := func(pattern *regexp.Regexp) bool { return pattern.MatchString(text) && !pattern.MatchString(sentence) }
	switch {
	case reply.FinishReason == "content_filter", reply.FinishReason == finishRefusal:
		flaw = flawRefused
	case reply.FinishReason == finishLength, reply.FinishReason == "abort", reply.FinishReason == "max_tokens", novel(thinkingTag):
		flaw = flawCutOff
	case declining.MatchString(text) && (!saysNo.MatchString(sentence) || novel(aboutTheTask)),
		selfReference.MatchString(text) && !aboutMachines.MatchString(sentence):
		flaw = flawRefused
	case len(lines) > 1+strings.Count(sentence, "\n") && (len(lines) > 2 || list.MatchString(lines[0]) || len(text) > 2*len(sentence)),
		strings.Contains(text, "```") && !strings.Contains(sentence, "```"):
		flaw = flawRambling
	}
	return text, flaw
}

// sound returns the answer, or nothing if it has a flaw.
func sound(reply schemas.Reply, sentence string) string {
	if text, flaw := answer(reply, sentence); flaw == "" {
		return text
	}
	return ""
}

// unwrap takes off the outermost wrappers.
func unwrap(text, sentence string) string {
	strip := func(pattern *regexp.Regexp, keep string) {
		if !pattern.MatchString(sentence) {
			text = strings.TrimSpace(pattern.ReplaceAllString(text, keep))
		}
	}
	if at := assent.FindStringIndex(text); at != nil && !assent.MatchString(sentence) {
		if rest := strings.TrimLeft(text[at[1]:], " "); strings.HasPrefix(rest, "\n") || preamble.MatchString(rest) {
			text = strings.TrimSpace(rest)
		}
	}
	// A sentence with a colon may have a rewrite that looks like a preamble, so that needs a colon to spare.
	colons := func(s string) int { return strings.Count(s, ":") + strings.Count(s, "：") }
	if at := preamble.FindStringIndex(text); at != nil && (colons(text) > colons(sentence) || strings.HasPrefix(text[at[1]:], "\n")) {
		text = strings.TrimSpace(text[at[1]:])
	}
	strip(endOfTurn, "")
	strip(signOff, "")
	strip(answerTags, "$1")
	strip(fence, "$1")
	strip(bold, "$1")
	if _, quoted := unquote(sentence); !quoted {
		text, _ = unquote(text)
	}
	return text
}

// unquote leaves alone a text that is two quotations, such as: "Go," he said, "now."
func unquote(text string) (string, bool) {
	for _, pair := range quotes {
		inner, opens := strings.CutPrefix(text, pair[0])
		if inner, closes := strings.CutSuffix(inner, pair[1]); opens && closes {
			if apostrophe := pair[1] == "'" || pair[1] == "’"; apostrophe && strings.Contains(inner, pair[1]+" ") || !apostrophe && strings.Contains(inner, pair[1]) {
				return text, true
			}
			return strings.TrimSpace(inner), true
		}
	}
	return text, false
}
