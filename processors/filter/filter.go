// Package filter drops the sentences that a style's own classifier finds out of style.
package filter

import (
	"cmp"
	"context"
	"slices"

	"github.com/idiolect/idiolect/internal/text/prose"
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
	// SyntheticThreshold is the least for a sentence that an LLM wrote. The author's own get the benefit of the doubt.
	SyntheticThreshold float64
}

// Process emits an Accepted or a Rejection for each sentence of a batch of one style, and nothing for a retraction.
func (p Processor) Process(ctx context.Context, sentences []schemas.Embedded) ([]schemas.Event, error) {
	sentences = slices.DeleteFunc(slices.Clone(sentences), func(s schemas.Embedded) bool { return s.Retracted })
	if len(sentences) == 0 {
		return nil, nil
	}
	texts := make([]string, len(sentences))
	for i, s := range sentences {
		texts[i] = prose.Plain(s.Text)
	}
	scores, classifier, err := p.Classifiers.Score(ctx, sentences[0].Style, texts)
	if err != nil {
		return nil, err
	}
	events := make([]schemas.Event, len(sentences))
	for i, s := range sentences {
		threshold := *cmp.Or(p.Threshold, &classifier.Threshold)
		if s.Synthetic {
			threshold = max(threshold, p.SyntheticThreshold)
		}
		switch {
		case scores == nil && s.Synthetic:
			events[i] = schemas.Rejection{Sentence: s.Sentence, Stage: "filter", Reason: "unscored"}
		case scores == nil:
			events[i] = schemas.Accepted{Embedded: s}
		case scores[i] >= threshold:
			events[i] = schemas.Accepted{Embedded: s, StyleScore: &scores[i], Classifier: classifier.ID}
		default:
			events[i] = schemas.Rejection{
				Sentence: s.Sentence, Stage: "filter", Reason: "off_style", Model: classifier.ID,
				Scores: map[string]float64{"style": scores[i], "threshold": threshold},
			}
		}
	}
	return events, nil
}
