package voices

import (
	"bytes"
	"regexp"
	"strings"
)

var play = Format{
	Name: "play", Means: "a script with speakers' names", Claims: func(sample []byte) bool { return labelling(sample, false) != nil },
	Read: func(source Source, visit func(Turn)) error {
		s := script{label: labelling(asLines(source.Sample), true), visit: visit}
		for number, line := range source.Lines {
			s.add(number, line)
		}
		s.end()
		return nil
	},
}

const (
	capitals = `(\p{Lu}[\p{Lu}'’-]+(?:\.? (?:and |& |#)?[\p{Lu}\d][\p{Lu}\d'’-]*){0,3}?)`
	manner   = `(?: *(?:\([^()]*\)|\[[^\[\]]*\]))*`
)

// screenplay has a name alone on its line, and a blank line ends the speech.
var screenplay = regexp.MustCompile(`^\s*` + capitals + manner + `\s*$`)

// labels are the ways of naming a speaker. A script keeps to one.
var labels = []*regexp.Regexp{
	regexp.MustCompile(`^\s*((?:(?:MRS?|MS|DR|ST)\. )?` + capitals[1:] + manner + `[.:](?:\s+|$)`),
	regexp.MustCompile(`^\s*(\p{Lu}[\pL.'’-]*(?: [\p{Lu}\d][\pL\d.'’-]*){0,2})` + manner + `:(?:\s+|$)`),
	regexp.MustCompile(`^ {1,4}((?:\d\. )?\p{Lu}\p{Ll}{1,9})\. `), // shortened, as in old editions
	regexp.MustCompile(`^\s*(\p{Han}{1,5})(?:（[^（）]*）)?：`),
	screenplay,
}

var (
	scene = regexp.MustCompile(`^\s*(?:(?:ACT|SCENE|Act|Scene|CHAPTER|BOOK|PART) +(?:[\dIVXLC]+|ONE|TWO|THREE|FOUR|FIVE)\b|SCENE[.:]|(?:INT|EXT)[./]|(?:FADE|CUT|DISSOLVE) (?:IN|OUT|TO)\b|THE END|CURTAIN|第.{1,3}[幕场])`)
	// entrance is a direction without brackets.
	entrance  = regexp.MustCompile(`^\s*(?:(?:Enter|Re-enter|Exit) (?:\p{Lu}|(?:the|an?|two|three) )|Exeunt\b|(?:Exit|Flourish|Alarum|Sennet)\.)`)
	direction = regexp.MustCompile(`\[[^\[\]]*(?:\]|$)|（[^（）]*）|(?m:(^|[.!?…—] +)\([^()]*\))|\(_[^()]*\)|(?m: {3,}(?:Exit|Exeunt)\b.*$)`)
)

// labelling returns the way that most lines of a sample name a speaker. Unless it is sure to be a script, that takes
// two speakers who come back, and a name on a quarter of the paragraphs.
func labelling(sample []byte, sure bool) (best *regexp.Regexp) {
	lines := bytes.Split(sample, []byte("\n"))
	filled, paragraphs, most := 0, 0, 0
	for i, line := range lines {
		if len(bytes.TrimSpace(line)) > 0 {
			if filled++; i == 0 || len(bytes.TrimSpace(lines[i-1])) == 0 {
				paragraphs++
			}
		}
	}
	for _, label := range labels {
		counts, recurring, turns := map[string]int{}, 0, 0
		for _, line := range lines {
			if match := label.FindSubmatch(line[:min(len(line), 100)]); match != nil && !scene.Match(line) {
				if counts[string(match[1])]++; counts[string(match[1])] == 2 {
					recurring, turns = recurring+1, turns+2
				} else if counts[string(match[1])] > 2 || sure {
					turns++
				}
			}
		}
		if turns > most && (sure || recurring > 1 && 4*turns >= max(paragraphs, filled/3)) {
			best, most = label, turns
		}
	}
	if sure && best == nil {
		return labels[0]
	}
	return best
}

// script follows who speaks. What stands before a scene's first name is nobody's.
type script struct {
	label *regexp.Regexp
	visit func(Turn)
	turn  Turn
	text  strings.Builder
	gap   bool // whether a blank line came last
	aside bool // whether this paragraph is a direction
}

func (s *script) add(number int, line string) {
	gap := s.gap
	if s.gap = strings.TrimSpace(line) == ""; s.gap {
		s.aside = false
		s.text.WriteString("\n")
		return
	}
	switch match := s.label.FindStringSubmatch(line); {
	case scene.MatchString(line), s.turn.At == 0 && match == nil, s.label == screenplay && gap && match == nil:
		s.end()
		s.turn = Turn{At: number}
	case match != nil && (s.label != screenplay || gap || s.turn.At == 0):
		s.end()
		s.aside = false
		s.turn, line = Turn{At: number, Speaker: match[1]}, line[len(match[0]):]
	case gap && entrance.MatchString(line):
		s.aside = true
	case s.text.Len() > mostParagraph:
		s.end()
		s.turn.At = number
	}
	if s.turn.Speaker != "" && !s.aside {
		s.text.WriteString(strings.TrimSpace(line) + "\n")
	}
}

func (s *script) end() {
	defer s.text.Reset()
	if s.turn.At == 0 {
		return
	}
	var paragraphs []string
	for paragraph := range strings.SplitSeq(s.text.String(), "\n\n") {
		words := strings.TrimSpace(direction.ReplaceAllString(paragraph, "$1"))
		paragraphs = append(paragraphs, emptyLines.ReplaceAllString(words, "\n"))
	}
	turn := s.turn
	turn.Text = strings.TrimSpace(strings.Join(paragraphs, "\n\n"))
	s.visit(turn)
}

// emptyLines are left where a direction stood in the middle of a sentence.
var emptyLines = regexp.MustCompile(`\n\s*\n`)

// authored passes on a document's paragraphs, as the turns of a script if it is one.
func authored(paragraphs []Turn, visit func(Turn)) {
	var sample []byte
	for i := 0; i < len(paragraphs) && len(sample) < 4*mostParagraph; i++ {
		sample = append(sample, paragraphs[i].Text+"\n\n"...)
	}
	s := script{label: labelling(sample, false), visit: visit}
	for _, p := range paragraphs {
		if s.label == nil || p.Text == "" {
			visit(p)
			continue
		}
		for line := range strings.SplitSeq(p.Text, "\n") {
			s.add(p.At, line)
		}
		s.gap, s.aside = s.text.Len() > 1, false // a name may have a paragraph of its own
		s.text.WriteString("\n")
	}
	s.end()
}
