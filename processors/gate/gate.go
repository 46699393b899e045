// Package gate turns each true rewrite into a pair. It sends the others back once, and then rejects them with a reason.
package gate

import (
	"context"
	"slices"

	"github.com/idiolect/idiolect/schemas"
)

// Processor is the gate stage, for the styles of one language.
type Processor struct {
	Embedder interface {
		Embed(ctx context.Context, texts []string) ([][]float32, error)
	}
	// Inference may be nil, which turns its checks off.
	Inference interface {
		Infer(ctx context.Context, premises, hypotheses []string) (entailment, contradiction []float64, err error)
		// Common reports whether a word is no name.
		Common(word string) bool
	}
	InferenceName string // which chooses the limit for forward pairs
	// Classify, if set, gives each text's probability of the style, or no scores while there is no classifier.
	Classify func(ctx context.Context, texts []string) ([]float64, error)
	// SameSpans, if set, reports whether both sides have the same placeholders, addresses, tags and the like.
	SameSpans func(stylized, neutral string) bool

	MaxLengthRatio   float64 // how many times longer than the other either side may be
	MinSimilarity    float64 // the least cosine similarity between the two sides
	MinEntailment    float64
	MaxContradiction float64
	MaxNegated       float64 // takes its place where the two sides differ in their number of negations
	MinNeutrality    float64 // the classifier's least confidence that the rewrite is not in the style
	Names, Numbers   bool    // whether they must survive
	Retry            bool
}

// trial is a candidate on its way through the checks.
type trial struct {
	schemas.Candidate
	scores    map[string]float64
	objection string
}

// Process emits a Pair, a Rejection or, for a second try, an Accepted for each candidate, in order.
func (p Processor) Process(ctx context.Context, candidates []schemas.Candidate) ([]schemas.Event, error) {
	trials := make([]*trial, len(candidates))
	for i, c := range candidates {
		trials[i] = &trial{Candidate: c, scores: map[string]float64{}}
		if c.StyleScore != nil {
			trials[i].scores["style"] = *c.StyleScore
		}
	}
	// The cheap checks come first, and each sees only what those before it have passed.
	standing := slices.Clone(trials)
	for _, check := range []func(context.Context, []*trial) error{p.shape, p.similarity, p.facts, p.neutrality, p.inference} {
		if len(standing) == 0 {
			break
		}
		if err := check(ctx, standing); err != nil {
			return nil, err
		}
		standing = slices.DeleteFunc(standing, func(t *trial) bool { return t.objection != "" })
	}
	events := make([]schemas.Event, len(trials))
	for i, t := range trials {
		events[i] = p.verdict(t)
	}
	return events, nil
}

func (p Processor) verdict(t *trial) schemas.Event {
	switch {
	case t.objection == "":
		return schemas.Pair{
			SentenceID: t.ID, Style: t.Style, Origin: t.Origin, Revision: t.Revision, Neutral: t.Neutral, Stylized: t.Text,
			Source: t.Source, Teacher: t.Teacher, Demonstrations: t.Demonstrations, Scores: t.scores,
		}
	case p.Retry && t.Attempt == 0 && t.Origin != schemas.OriginForward: // a second try asks for the neutral side
		return schemas.Accepted{Embedded: schemas.Embedded{Sentence: t.Sentence}, StyleScore: t.StyleScore, Objection: t.objection}
	}
	return schemas.Rejection{Sentence: t.Sentence, Stage: "gate", Reason: t.objection, Neutral: t.Neutral, Model: t.Teacher, Scores: t.scores}
}
