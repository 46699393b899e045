package eval

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/schemas"
)

// GateTrial is what the gate made of true pairs, or of pairs that were spoilt in one way.
type GateTrial struct {
	Kind    string         `json:"kind"`
	Pairs   int            `json:"pairs"`
	Stopped int            `json:"stopped"`
	Reasons map[string]int `json:"reasons"`
}

// TryGate sends a task's true pairs through its style's gate, which does not retry, and then those that it can spoil in each way.
func (svc *Service) TryGate(ctx context.Context, task Task) (trials []GateTrial, _ error) {
	style, err := svc.Styles.ForTexts(ctx, task.Style, task.References)
	if err != nil {
		return nil, err
	}
	gate, err := svc.Gates.Open(ctx, style)
	if err != nil {
		return nil, err
	}
	for _, way := range []struct {
		kind  string
		spoil func(i int) string
	}{
		{"true", nil},
		{"shuffled", func(i int) string { return task.Inputs[(i+len(task.Inputs)/2)%len(task.Inputs)] }},
		{"negated", func(i int) string { return negated(task.Inputs[i]) }},
		{"number_swapped", func(i int) string { return renumbered(task.Inputs[i]) }},
	} {
		var candidates []schemas.Candidate
		for i, neutral := range task.Inputs {
			if way.spoil != nil {
				if neutral = way.spoil(i); prose.Same(neutral, task.Inputs[i]) {
					continue
				}
			}
			candidates = append(candidates, schemas.Candidate{Sentence: schemas.Sentence{Style: task.Style, Text: task.References[i]}, Neutral: neutral})
		}
		trial := GateTrial{Kind: way.kind, Pairs: len(candidates), Reasons: map[string]int{}}
		for some := range slices.Chunk(candidates, 512) {
			verdicts, err := gate.Process(ctx, some)
			if err != nil {
				return nil, err
			}
			for _, verdict := range verdicts {
				if rejection, ok := verdict.(schemas.Rejection); ok {
					trial.Stopped++
					trial.Reasons[rejection.Reason]++
				}
			}
		}
		trials = append(trials, trial)
	}
	return trials, nil
}

var (
	negation  = regexp.MustCompile(`(?i) (?:not|never)\b|\b(do|does|did|is|are|was|were|has|have|had|could|would|should)n['’]t\b|不|没`)
	auxiliary = regexp.MustCompile(`(?i)\b(?:am|is|are|was|were|will|would|can|could|should|must|may|might)( )|\b(?:I|you|he|she|it|we|they)['’](?:m|re|s|ll|d)( )|()[是能会要在]`)
	number    = regexp.MustCompile(`(?i)\d+|\b(?:two|three|four|five|six|seven|eight|nine|ten|twenty|thirty|forty|fifty)\b|[二两三四五六七八九]`)
)

// negated takes out a sentence's first negation, or else puts one in.
func negated(text string) string {
	if at := negation.FindStringSubmatchIndex(text); at != nil {
		return text[:at[0]] + string(negation.ExpandString(nil, "$1", text, at)) + text[at[1]:]
	}
	switch at := auxiliary.FindStringSubmatchIndex(text); {
	case at == nil:
		return text
	case at[6] >= 0:
		return text[:at[0]] + "不" + text[at[0]:]
	default:
		return text[:at[1]] + "not " + text[at[1]:]
	}
}

// renumbered changes a sentence's first number above one.
func renumbered(text string) string {
	at := number.FindStringIndex(text)
	if at == nil {
		return text
	}
	old, changed := strings.ToLower(text[at[0]:at[1]]), "eleven"
	if value, err := strconv.Atoi(old); err == nil {
		changed = strconv.Itoa(value + 3)
	} else if old == "七" {
		changed = "四"
	} else if old[0] > 'z' {
		changed = "七"
	}
	return text[:at[0]] + changed + text[at[1]:]
}
