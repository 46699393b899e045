package meaning

import (
	"context"
	"math"
	"slices"
)

// NLI gives the probabilities that each premise entails, and contradicts, its hypothesis.
type NLI interface {
	Infer(ctx context.Context, premises, hypotheses []string) (entailment, contradiction []float64, err error)
}

// Scores are a model's probabilities for a source and its rewrite.
type Scores struct {
	Keeps         float64 // that the rewrite entails the source, and so has lost nothing
	Follows       float64 // that the source entails the rewrite, which so has added nothing
	Contradiction float64 // that the rewrite contradicts the source
}

// Score runs a model both ways on each source and its rewrite in standard spelling.
func Score(ctx context.Context, model NLI, sources, rewrites []string) ([]Scores, error) {
	standard := make([]string, len(rewrites))
	for i, rewrite := range rewrites {
		standard[i] = standardize(rewrite, sources[i])
	}
	entailment, contradiction, err := model.Infer(ctx, slices.Concat(standard, sources), slices.Concat(sources, standard))
	if err != nil {
		return nil, err
	}
	scores := make([]Scores, len(sources))
	for i := range scores {
		scores[i] = Scores{entailment[i], entailment[len(sources)+i], contradiction[i]}
	}
	return scores, nil
}

// The weights of the margin, in log odds. docs/figures.md has how they were measured.
const (
	followsWeight = 0.3 // models often doubt that a true but bold rewrite follows
	replacedCost  = 0.5 // for a word of content that gives way to another; one that is just lost costs 1
	longSentence  = 12  // beyond so many words of content, their share counts and not their number
	surest        = 7   // the greatest log odds that count

	// unmeasuredLimit is lower than any measured one, as some models are never as sure as those.
	unmeasuredLimit = 2.5
)

// limits are the least log odds at which each model keeps about 70% of good rewrites. No name means English's default.
var limits = map[string]float64{
	"": 6, "cross-encoder/nli-deberta-v3-base": 6, "cross-encoder/nli-deberta-v3-large": 6.8,
	"cross-encoder/nli-deberta-v3-xsmall": 4, "cross-encoder/nli-MiniLM2-L6-H768": 3.5,
}

// Margin is how far, in log odds, a rewrite with such scores is above the limit. It is refused below 0.
func (j Judge) Margin(source, rewrite string, s Scores) float64 {
	limit, measured := limits[j.Model]
	if !measured {
		limit = unmeasuredLimit
	}
	p := j.read(source, rewrite)
	lost, gained := p.changes()
	cost := (float64(lost) - (1-replacedCost)*float64(min(lost, gained))) * longSentence / float64(max(longSentence, len(p.source.content())))
	return logOdds(s.Keeps) + followsWeight*logOdds(s.Follows) - cost - limit + j.Slack
}

func logOdds(p float64) float64 { return min(math.Log(p/(1-p)), surest) }

// refuted lists those of some places whose rewrites have no margin. Most fail by saying less, and are spared the second pass.
func (j Judge) refuted(ctx context.Context, sources, rewrites []string, places []int) (refuted []int, _ error) {
	scores := make([]Scores, len(sources))
	for _, second := range []bool{false, true} {
		if len(places) == 0 {
			break
		}
		var premises, hypotheses []string
		for _, i := range places {
			premises, hypotheses = append(premises, standardize(rewrites[i], sources[i])), append(hypotheses, sources[i])
		}
		if second {
			premises, hypotheses = hypotheses, premises
		}
		entailment, _, err := j.NLI.Infer(ctx, premises, hypotheses)
		if err != nil {
			return nil, err
		}
		var standing []int
		for k, i := range places {
			if second {
				scores[i].Follows = entailment[k]
			} else {
				scores[i] = Scores{Keeps: entailment[k], Follows: 1}
			}
			if j.Margin(sources[i], rewrites[i], scores[i]) >= 0 {
				standing = append(standing, i)
			} else {
				refuted = append(refuted, i)
			}
		}
		places = standing
	}
	return refuted, nil
}
