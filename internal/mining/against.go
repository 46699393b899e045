package mining

import (
	"context"

	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/vectorstore"
)

// Nearest is a sentence's best match by ratio margin. It has no text if the other side is empty.
type Nearest struct {
	Text   string
	Margin float64
}

// Against matches sentences as they arrive, when both sides are in a store already. A sentence of the other side may be used twice.
func Against(
	ctx context.Context, store vectorstore.Store, embed func(context.Context, []string) ([][]float32, error), texts []string, own, other vectorstore.Filter,
) ([]Nearest, error) {
	search := func(texts []string, in vectorstore.Filter) ([][]vectorstore.Match, error) {
		vectors, err := embed(ctx, prose.Each(texts, prose.Tidy))
		if err != nil {
			return nil, err
		}
		return store.Search(ctx, in, vectors, neighbours)
	}
	there, err := search(texts, other)
	if err != nil {
		return nil, err
	}
	var found []string
	places := map[string]int{}
	for _, matches := range there {
		for _, match := range matches {
			if _, seen := places[match.ID]; !seen {
				places[match.ID], found = len(found), append(found, match.Text)
			}
		}
	}
	back, err := search(found, own)
	if err != nil {
		return nil, err
	}
	best := make([]Nearest, len(texts))
	for i, matches := range there {
		for _, match := range matches {
			if score := margin(match, matches, back[places[match.ID]]); best[i].Text == "" || score > best[i].Margin {
				best[i] = Nearest{match.Text, score}
			}
		}
	}
	return best, nil
}

// margin marks down a sentence that is near everything. It takes the neighbours of both sentences of a match.
func margin(match vectorstore.Match, there, back []vectorstore.Match) float64 {
	return float64(match.Score) / max(1e-3, (meanScore(there)+meanScore(back))/2)
}

func meanScore(matches []vectorstore.Match) (mean float64) {
	for _, match := range matches {
		mean += float64(match.Score) / float64(len(matches))
	}
	return mean
}
