package scan

import (
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Cue is the lines of text that are shown at a time.
type Cue struct {
	Number     int
	Start, End time.Duration
	Lines      []string // with their endings
}

const mostCueLines = 1000

var timing = regexp.MustCompile(`^\s*([\d:]+[.,]\d+)\s*-->\s*([\d:.,]*)`)

// Cues scans SRT and WebVTT, in both of which a cue's text is the lines after its timing. passed is given all other lines.
func Cues(text io.Reader, passed func(raw string), visit func(Cue)) error {
	var cue Cue
	var timed, webVTT bool
	others := 0
	end := func() {
		if len(cue.Lines) > 0 {
			visit(cue)
		}
		cue.Lines = nil
	}
	for line, err := range Lines(text, 0) {
		switch match := timing.FindStringSubmatch(line.Text()); {
		case err != nil:
			return err
		case match != nil:
			number := ""
			if last := len(cue.Lines) - 1; last >= 0 && counter(cue.Lines[last]) { // with no blank line before it
				cue.Lines, number = cue.Lines[:last], cue.Lines[last]
			}
			end()
			cue, timed = Cue{Number: cue.Number + 1, Start: moment(match[1]), End: moment(match[2])}, true
			passed(number)
		case blank(line.Text()):
			end()
			timed = false
		case timed || !webVTT && cue.Number > 0 && !counter(line.Text()): // SRT has no notes
			if cue.Lines, timed = append(cue.Lines, line.Raw), true; len(cue.Lines) == mostCueLines {
				end()
			}
			continue
		case !webVTT:
			webVTT, others = strings.HasPrefix(line.Text(), "WEBVTT"), others+1
		}
		passed(line.Raw)
	}
	if cue.Number == 0 && others > 1 {
		return errors.New("it has no cue with a timing: give the right format")
	}
	end()
	return nil
}

func counter(line string) bool { return strings.Trim(line, "0123456789 \r\n") == "" }

func moment(clock string) time.Duration {
	seconds := 0.0
	for part := range strings.SplitSeq(strings.Replace(clock, ",", ".", 1), ":") {
		n, _ := strconv.ParseFloat(part, 64)
		seconds = 60*seconds + n
	}
	return time.Duration(seconds * float64(time.Second))
}
