package success

import (
	"cmp"
	"math"
	"slices"

	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/schemas"
)

const (
	judgeEpochs = 8
	judgeRate   = 0.2
)

// judge is a logistic regression on words and pairs of words, by their weights. It shares nothing with the style's classifier,
// which training and reranking lean on, and it cannot be swayed by punctuation.
type judge map[string]float64

func features(words []string) []string {
	all, before := []string{""}, "^"
	for _, word := range words {
		all, before = append(all, word, before+" "+word), word
	}
	all = append(all, before+" $")
	slices.Sort(all)
	return slices.Compact(all)
}

// train is AdaGrad. It takes the pairs in the order of their ids, which are hashes, so the same pairs give the same judge.
func train(pairs []schemas.Pair) judge {
	slices.SortFunc(pairs, func(a, b schemas.Pair) int {
		return cmp.Or(cmp.Compare(a.SentenceID, b.SentenceID), cmp.Compare(a.Neutral, b.Neutral))
	})
	j, squares := judge{}, map[string]float64{}
	for range judgeEpochs {
		for _, pair := range pairs {
			gradient := map[string]float64{}
			for label, side := range []string{pair.Neutral, pair.Stylized} {
				own := features(prose.Words(prose.Plain(side)))
				miss := float64(label) - 1/(1+math.Exp(-j.logit(own)))
				for _, feature := range own {
					gradient[feature] += miss
				}
			}
			for feature, g := range gradient {
				squares[feature] += g * g
				j[feature] += judgeRate * g / math.Sqrt(1+squares[feature])
			}
		}
	}
	return j
}

// logit is the log odds that a text is the author's.
func (j judge) logit(features []string) (logit float64) {
	for _, feature := range features {
		logit += j[feature]
	}
	return logit
}
