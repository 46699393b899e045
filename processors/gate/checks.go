package gate

import (
	"context"
	"slices"
	"unicode"

	"github.com/idiolect/idiolect/internal/kmeans"
	"github.com/idiolect/idiolect/internal/meaning"
	"github.com/idiolect/idiolect/internal/state/origins"
	"github.com/idiolect/idiolect/internal/text/language"
	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/schemas"
)

// lengthSlack is added to both lengths, so that a three-word sentence may become a seven-word one.
const lengthSlack = 20

// A student learns to do as a forward pair does, so such a pair meets the judge of what is served, less so many log odds:
// a teacher is wrong less often than a student, and its pairs are paid for.
const forwardSlack = 1

func (p Processor) shape(_ context.Context, trials []*trial) error {
	for _, t := range trials {
		asked, answer := t.Text, t.Neutral
		if t.Origin == schemas.OriginForward {
			asked, answer = answer, asked
		}
		ratio := length(answer) / length(asked)
		switch t.scores["length_ratio"] = ratio; {
		case t.Flaw != "":
			t.objection = t.Flaw
		case prose.Letters(answer) == "":
			t.objection = "empty"
		case ratio > p.MaxLengthRatio:
			t.objection = "too_long"
		case ratio < 1/p.MaxLengthRatio:
			t.objection = "too_short"
		}
	}
	return nil
}

// length counts letters, so it does not depend on spaces between words.
func length(text string) float64 {
	letters := lengthSlack
	for _, r := range prose.Letters(text) {
		if letters++; unicode.Is(unicode.Han, r) {
			letters += language.HanWeight - 1
		}
	}
	return float64(letters)
}

func (p Processor) similarity(ctx context.Context, trials []*trial) error {
	vectors, err := p.Embedder.Embed(ctx, slices.Concat(sides(trials)))
	for i := 0; err == nil && i < len(trials); i++ {
		similarity := float64(kmeans.Dot(vectors[i], vectors[len(trials)+i]))
		if trials[i].scores["similarity"] = similarity; similarity < p.MinSimilarity {
			trials[i].objection = "meaning_changed"
		}
	}
	return err
}

func (p Processor) facts(_ context.Context, trials []*trial) error {
	judge := p.judge()
	for _, t := range trials {
		if p.Numbers && !meaning.SameNumbers(t.Text, t.Neutral) {
			t.objection = "number_changed"
		} else if p.Names && !meaning.SameNames(t.Text, t.Neutral, judge.Common) {
			t.objection = "name_changed"
		} else if p.SameSpans != nil && !p.SameSpans(t.Text, t.Neutral) {
			t.objection = "span_changed"
		} else if !meaning.SameOwners(t.Neutral, t.Text) {
			t.objection = "person_changed"
		} else if t.Origin == schemas.OriginForward {
			t.objection = unfaithful(judge.Screen(prose.Tidy(t.Neutral), prose.Tidy(t.Text)))
		}
	}
	return nil
}

func (p Processor) judge() meaning.Judge {
	judge := meaning.Judge{Model: p.InferenceName, Slack: forwardSlack}
	if p.Inference != nil {
		judge.NLI, judge.Common = p.Inference, p.Inference.Common
	}
	if !p.Names {
		judge.Waived = append(judge.Waived, "name")
	}
	if !p.Numbers {
		judge.Waived = append(judge.Waived, "number")
	}
	return judge
}

func unfaithful(fault string) string {
	if fault == "" {
		return ""
	}
	return "unfaithful_" + fault
}

func (p Processor) neutrality(ctx context.Context, trials []*trial) error {
	if p.Classify == nil || p.MinNeutrality == 0 {
		return nil
	}
	_, neutral := sides(trials)
	scores, err := p.Classify(ctx, prose.Each(neutral, prose.Plain))
	for i, style := range scores {
		if trials[i].scores["neutrality"] = 1 - style; 1-style < p.MinNeutrality {
			trials[i].objection = "still_stylized"
		}
	}
	return err
}

func (p Processor) inference(ctx context.Context, trials []*trial) error {
	if p.Inference == nil {
		return nil
	}
	stylized, neutral := sides(trials)
	stylized, neutral = prose.Each(stylized, prose.Tidy), prose.Each(neutral, prose.Tidy)
	scores, err := meaning.Score(ctx, p.Inference, neutral, stylized)
	for i, s := range scores {
		t, most := trials[i], p.MaxContradiction
		if meaning.Negations(t.Text) != meaning.Negations(t.Neutral) {
			most = p.MaxNegated
		}
		t.scores[origins.Entails], t.scores[origins.EntailsBack], t.scores["contradiction"] = s.Keeps, s.Follows, s.Contradiction
		switch {
		case s.Contradiction > most:
			t.objection = "contradicted"
		case s.Keeps < p.MinEntailment:
			t.objection = "not_entailed"
		case t.Origin == schemas.OriginForward && p.judge().Margin(neutral[i], stylized[i], s) < 0:
			t.objection = unfaithful(meaning.Entailment)
		}
	}
	return err
}

func sides(trials []*trial) (stylized, neutral []string) {
	for _, t := range trials {
		stylized, neutral = append(stylized, t.Text), append(neutral, t.Neutral)
	}
	return stylized, neutral
}
