package finetune

import (
	"slices"

	"github.com/idiolect/idiolect/internal/state/origins"
	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/schemas"
)

// fewestForClassifier is in pairs whose sides differ. A classifier from fewer would reject at random.
const fewestForClassifier = 100

// Data is what one model is trained on, with its text normalised as that model reads it.
type Data struct {
	New        []schemas.Pair // pairs that the starting weights have not seen
	Earlier    []schemas.Pair // pairs that they have, to mix in against forgetting
	Validation []schemas.Pair // never trained on
	// Collected are a classifier's held-out sentences of the author's, whatever the filter and the gate made of them.
	Collected []string
}

func (d *Data) add(pairs []schemas.Pair, normalise func(string) string, copies func(schemas.Pair) int, into *[]schemas.Pair) {
	for _, pair := range pairs {
		side, times := into, copies(pair)
		if prose.HeldOut(pair.Stylized) && origins.Of(pair.Origin).Authored {
			side, times = &d.Validation, 1
		}
		pair.Neutral, pair.Stylized = normalise(pair.Neutral), normalise(pair.Stylized)
		*side = append(*side, slices.Repeat([]schemas.Pair{pair}, times)...)
	}
}

// of returns the pairs of one style.
func of(style string, pairs []schemas.Pair) []schemas.Pair {
	return slices.DeleteFunc(slices.Clone(pairs), func(pair schemas.Pair) bool { return pair.Style != style })
}

func generatorData(fresh, earlier []schemas.Pair, mix origins.Mix) Data {
	var data Data
	copies := mix.Copies(slices.Concat(earlier, fresh))
	data.add(fresh, prose.Tidy, copies, &data.New)
	data.add(earlier, prose.Tidy, copies, &data.Earlier)
	if len(data.New) == 0 { // training was demanded with nothing new, so go over everything again
		data.New, data.Earlier = data.Earlier, nil
	}
	return data
}

func classifierData(pairs []schemas.Pair) (data Data, enough bool) {
	pairs = slices.DeleteFunc(slices.Clone(pairs), func(pair schemas.Pair) bool {
		return !origins.Of(pair.Origin).Authored || prose.Same(pair.Neutral, pair.Stylized)
	})
	data.add(pairs, prose.Plain, func(schemas.Pair) int { return 1 }, &data.New)
	return data, len(pairs) >= fewestForClassifier && len(data.Validation) > 0
}
