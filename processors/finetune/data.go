package finetune

import (
	"github.com/idiolect/idiolect/internal/state/dataset"
	"github.com/idiolect/idiolect/internal/state/origins"
	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/schemas"
)

// fewestForClassifier is in pairs whose sides differ. A classifier from fewer would reject at random.
const fewestForClassifier = 100

// Data is what one model is trained on, with its text normalised as that model reads it.
// A classifier's pairs, and a style's held-out ones, are a sample where there are over 20,000.
type Data struct {
	New        []schemas.Pair // a classifier's
	Validation []schemas.Pair // never trained on
	// Collected are a classifier's held-out sentences of the author's, whatever the filter and the gate made of them.
	Collected []string
	// Walk has a generator's. The earlier ones, which its starting weights have seen, are mixed in against forgetting.
	Walk func(visit func(pair schemas.Pair, earlier bool)) error
}

// stock is what a job keeps of one style's pairs.
type stock struct {
	pairs, fresh    int
	lessons         int // the fresh ones that a generator trains on
	heldOut, differ dataset.Sample[schemas.Pair]
}

// survey is a job's pairs, after one look at them.
type survey struct {
	walk   dataset.Walk
	copies func(schemas.Pair) int
	styles []string
	of     map[string]*stock
}

func newSurvey(walk dataset.Walk, styles []string, mix origins.Mix) (s survey, err error) {
	s = survey{walk: walk, styles: styles, of: map[string]*stock{}}
	for _, style := range styles {
		s.of[style] = new(stock)
	}
	if s.copies, err = mix.Copies(walk); err != nil {
		return s, err
	}
	return s, walk(func(pair schemas.Pair, earlier bool) {
		own := s.of[pair.Style]
		if own == nil {
			return
		}
		if own.pairs++; !earlier {
			own.fresh++
		}
		if heldOut(pair) {
			own.heldOut.Add(normalised(pair, prose.Tidy))
		} else if !earlier && s.copies(pair) > 0 {
			own.lessons++
		}
		if origins.Of(pair.Origin).Authored && !prose.Same(pair.Neutral, pair.Stylized) {
			own.differ.Add(pair)
		}
	})
}

func heldOut(pair schemas.Pair) bool {
	return prose.HeldOut(pair.Stylized) && origins.Of(pair.Origin).Authored
}

func normalised(pair schemas.Pair, normalise func(string) string) schemas.Pair {
	pair.Neutral, pair.Stylized = normalise(pair.Neutral), normalise(pair.Stylized)
	return pair
}

func (s survey) empty() bool {
	for _, own := range s.of {
		if own.pairs > 0 {
			return false
		}
	}
	return true
}

// generatorData takes every pair as new for a generator that starts afresh, and where training was demanded with nothing new.
func (s survey) generatorData(afresh bool) (data Data) {
	var lessons int
	for _, style := range s.styles {
		lessons += s.of[style].lessons
		data.Validation = append(data.Validation, s.of[style].heldOut.Items...)
	}
	data.Walk = func(visit func(schemas.Pair, bool)) error {
		return s.walk(func(pair schemas.Pair, earlier bool) {
			if heldOut(pair) {
				return
			}
			tidy := normalised(pair, prose.Tidy)
			for range s.copies(pair) {
				visit(tidy, earlier && !afresh && lessons > 0)
			}
		})
	}
	return data
}

func (s survey) classifierData(style string) (data Data, enough bool) {
	for _, pair := range s.of[style].differ.Items {
		if heldOut(pair) {
			data.Validation = append(data.Validation, normalised(pair, prose.Plain))
		} else {
			data.New = append(data.New, normalised(pair, prose.Plain))
		}
	}
	return data, s.of[style].differ.Given >= fewestForClassifier && len(data.Validation) > 0
}
