// Package gate turns each sound rewrite into a pair, and rejects the others with a reason.
package gate

import (
	"context"
	"unicode/utf8"

	"github.com/idiolect/idiolect/internal/kmeans"
	"github.com/idiolect/idiolect/internal/prose"
	"github.com/idiolect/idiolect/schemas"
)

// lengthSlack is added to both lengths, so that a three-word sentence may become a seven-word one.
const lengthSlack = 20

// Processor is the gate stage.
type Processor struct {
	Embedder interface {
		Embed(ctx context.Context, texts []string) ([][]float32, error)
	}
	MinSimilarity  float64 // the least cosine similarity between the two sides
	MaxLengthRatio float64 // how many times longer than the other either side may be
}

// Process emits a Pair or a Rejection for each candidate, in order.
func (p Processor) Process(ctx context.Context, candidates []schemas.Candidate) ([]schemas.Event, error) {
	var texts []string
	for _, c := range candidates {
		texts = append(texts, c.Text, c.Neutral)
	}
	vectors, err := p.Embedder.Embed(ctx, texts)
	if err != nil {
		return nil, err
	}
	events := make([]schemas.Event, len(candidates))
	for i, c := range candidates {
		similarity := float64(kmeans.Dot(vectors[2*i], vectors[2*i+1]))
		ratio := length(c.Neutral) / length(c.Text)
		scores := map[string]float64{"similarity": similarity, "length_ratio": ratio}
		if c.StyleScore != nil {
			scores["style"] = *c.StyleScore
		}
		if reason := p.objection(c, ratio, similarity); reason != "" {
			events[i] = schemas.Rejection{Sentence: c.Sentence, Stage: "gate", Reason: reason, Neutral: c.Neutral, Model: c.Teacher, Scores: scores}
			continue
		}
		events[i] = schemas.Pair{
			SentenceID: c.ID, Style: c.Style, Origin: c.Origin, Revision: c.Revision, Neutral: c.Neutral, Stylized: c.Text,
			Source: c.Source, Teacher: c.Teacher, Demonstrations: c.Demonstrations, Scores: scores,
		}
	}
	return events, nil
}

func (p Processor) objection(c schemas.Candidate, ratio, similarity float64) string {
	switch {
	case c.Flaw != "":
		return c.Flaw
	case prose.Letters(c.Neutral) == "":
		return "empty"
	case ratio > p.MaxLengthRatio:
		return "too_long"
	case ratio < 1/p.MaxLengthRatio:
		return "too_short"
	case similarity < p.MinSimilarity:
		return "meaning_changed"
	}
	return ""
}

func length(text string) float64 {
	return float64(utf8.RuneCountInString(prose.Letters(text)) + lengthSlack)
}
