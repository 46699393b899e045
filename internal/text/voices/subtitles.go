package voices

import (
	"cmp"
	"html"
	"regexp"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/idiolect/idiolect/internal/text/scan"
	"github.com/idiolect/idiolect/internal/text/segment"
)

var subtitles = Format{
	Name: "subtitles", Means: "subtitles", Read: readSubtitles,
	Claims: all(`^\s*(?:WEBVTT\b|\d+\s+\d+:\d\d:\d\d[,.]\d+ *--> *\d)`),
}

// pause between cues ends a sentence that has no full stop.
const pause = 2 * time.Second

var (
	cueVoice = regexp.MustCompile(`<v(?:\.[^\s>]*)? +([^>]+)>`)
	// cueMarkup is a position, a tag or a word's time, and sound is what subtitles for the deaf add.
	cueMarkup = regexp.MustCompile(`\{\\[^{}]*\}|</?\w[^<>]*>`)
	sound     = regexp.MustCompile(`\[[^\[\]]*\]|\([^()]*\)|（[^（）]*）|[♪♫][^♪♫]*(?:[♪♫]|$)|(?m:^\*[^*]*\*$)`)
	credit    = regexp.MustCompile(`(?i)\b(?:subtitle[sd]|captions|captioning|captioned|sync(?:ed)?|translated|corrected)(?: \w+){0,2} by\b|\bwww\.|opensubtitles`)
	// newVoice starts a line with a dash, with a name, or with both.
	newVoice = regexp.MustCompile(`^(?:(?:[-–—]|>>)\s*)?(?:(\p{Lu}[\p{Lu}\d.' -]{0,24}|\p{Lu}\p{Ll}+(?: \p{Lu}\p{Ll}+)?) *:(?:\s+|$))?`)
)

func readSubtitles(source Source, visit func(Turn)) error {
	s := speech{visit: visit}
	var shown []string
	var ended time.Duration
	err := scan.Cues(source, func(string) {}, func(cue scan.Cue) {
		if cue.Start-ended > pause {
			s.end()
		}
		ended = cue.End
		var lines []string
		for _, line := range cue.Lines {
			text := strings.TrimSpace(html.UnescapeString(cueMarkup.ReplaceAllString(line, "")))
			if voice := cueVoice.FindStringSubmatch(line); voice != nil {
				text = "\x00" + voice[1] + "\x00" + text
			}
			if text != "" {
				lines = append(lines, text)
			}
		}
		fresh := lines
		if len(lines) > 0 && len(shown) > 0 && lines[0] == shown[len(shown)-1] { // captions that roll up show each line again
			fresh = lines[1:]
		}
		text := strings.Join(fresh, "\n")
		spoken := sound.ReplaceAllString(text, "")
		if shown = lines; credit.MatchString(text) || text != "" && !strings.ContainsFunc(spoken, unicode.IsLetter) {
			visit(Turn{At: cue.Number})
			return
		}
		for line := range strings.Lines(spoken) {
			s.add(cue.Number, strings.TrimSpace(line))
		}
		if segment.Finished(s.text) && !strings.HasSuffix(s.text, "...") && !strings.HasSuffix(s.text, "…") {
			s.end()
		}
	})
	s.end()
	return err
}

// speech joins cues into sentences. A name holds until its sentence ends, since subtitles do not mark every change of speaker.
type speech struct {
	at            int
	speaker, text string
	visit         func(Turn)
}

func (s *speech) end() {
	if s.text != "" {
		s.visit(Turn{At: s.at, Speaker: cmp.Or(s.speaker, Unnamed), Text: s.text})
	}
	s.speaker, s.text = "", ""
}

func (s *speech) add(cue int, line string) {
	name, changes := "", false
	if parts := strings.SplitN(line, "\x00", 3); len(parts) == 3 {
		name, line = parts[1], parts[2]
	} else if match := newVoice.FindStringSubmatch(line); match[0] != "" {
		name, line, changes = match[1], line[len(match[0]):], true
	}
	first, _ := utf8.DecodeRuneInString(strings.TrimLeft(line, ".… "))
	if name != "" && name != s.speaker || changes && name == "" || len(s.text) > mostParagraph {
		s.end()
	} else if s.text != "" && unicode.IsLower(first) { // an ellipsis only bridges two cues
		if cut := strings.TrimSuffix(strings.TrimSuffix(s.text, "..."), "…"); s.at != cue {
			s.text, line = cut, strings.TrimLeft(line, ".… ")
		}
	}
	if s.speaker = cmp.Or(name, s.speaker); s.text == "" {
		s.at, s.text = cue, line
	} else if line != "" {
		s.text += "\n" + line
	}
}
