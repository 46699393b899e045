// Package filter drops the sentences that a style's own classifier finds out of style.
package filter

import (
	"context"

	"github.com/idiolect/idiolect/internal/prose"
	"github.com/idiolect/idiolect/schemas"
)

// Processor is the filter stage.
type Processor struct {
	Classifiers interface {
		// Score gives each text's probability of the style and the checkpoint that judged,
		// or no scores while the style has no classifier.
		Score(ctx context.Context, style string, texts []string) ([]float64, schemas.Checkpoint, error)
	}
	// Threshold, if set, replaces the one that each classifier was published with.
	Threshold *float64
}

// Process emits an Accepted or a Rejection for each sentence.
func (p Processor) Process(ctx context.Context, sentences []schemas.Embedded) ([]schemas.Event, error) {
	byStyle := map[string][]schemas.Embedded{}
	for _, s := range sentences {
		byStyle[s.Style] = append(byStyle[s.Style], s)
	}
	var events []schemas.Event
	for style, group := range byStyle {
		texts := make([]string, len(group))
		for i, s := range group {
			texts[i] = prose.Plain(s.Text)
		}
		scores, classifier, err := p.Classifiers.Score(ctx, style, texts)
		if err != nil {
			return nil, err
		}
		if p.Threshold != nil {
			classifier.Threshold = *p.Threshold
		}
		for i, s := range group {
			switch {
			case scores == nil:
				events = append(events, schemas.Accepted{Embedded: s})
			case scores[i] >= classifier.Threshold:
				events = append(events, schemas.Accepted{Embedded: s, StyleScore: &scores[i], Classifier: classifier.ID})
			default:
				events = append(events, schemas.Rejection{
					Sentence: s.Sentence, Stage: "filter", Reason: "off_style", Model: classifier.ID,
					Scores: map[string]float64{"style": scores[i], "threshold": classifier.Threshold},
				})
			}
		}
	}
	return events, nil
}
