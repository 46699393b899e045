package mining

import (
	"context"
	"slices"
	"testing"

	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/vectorstore"
)

func TestTheMarginMarksDownASentenceThatIsNearEverything(t *testing.T) {
	// The hub is nearer to "a" (0.63) than its own match is (0.6), but it is as near to all the others.
	vectors := map[string][]float32{
		"a": {1, 0, 0, 0, 1, 0}, "b": {0, 1, 0, 0, 1, 0}, "c": {0, 0, 1, 0, 1, 0}, "d": {0, 0, 0, 1, 1, 0},
		"A": {0.85, 0, 0, 0, 0, 0.53}, "hub": {0, 0, 0, 0, 0.89, 0.46}, "far": {0, 0, 0, 0, 0, 1},
	}
	match := func(cosine bool, threshold float64) (*Matcher, []Match) {
		store, err := vectorstore.OpenEmbedded(t.TempDir(), vectorstore.Space{Embedder: "test", Dimensions: 6})
		check(t, err)
		t.Cleanup(func() { check(t, store.Close()) })
		m := &Matcher{Store: store, Cosine: cosine, Threshold: threshold, Progress: func(string, int, int) {}}
		m.Embed = func(_ context.Context, texts []string) (all [][]float32, _ error) {
			for _, text := range texts {
				all = append(all, vectors[text])
			}
			return all, nil
		}
		matches, err := m.Match(t.Context(), []string{"a", "b", "c", "d"}, []string{"hub", "A", "far"})
		check(t, err)
		return m, matches
	}
	if _, got := match(true, 0.5); got[0].Stylized != 0 {
		t.Errorf("by cosine: %v", got)
	}
	// 0.6 over the mean of (0.6+0.63+0)/3 and 0.6/4.
	m, got := match(false, 1.8)
	if len(got) != 1 || got[0].Neutral != 0 || got[0].Stylized != 1 || got[0].Score < 2.13 || got[0].Score > 2.16 {
		t.Errorf("by margin: %v", got)
	}
	if places, err := m.Rematch(t.Context(), []string{"a", "b"}); err != nil || !slices.Equal(places, []int{1, -1}) {
		t.Errorf("matched again: %v, %v", places, err)
	}
}

func TestRefinementTakesWhatScoresHigherAndPassesTheGate(t *testing.T) {
	pair := func(neutral, stylized string) schemas.Pair {
		return schemas.Pair{SentenceID: schemas.SentenceID("s", stylized), Style: "s", Origin: "mined", Neutral: neutral, Stylized: stylized}
	}
	pairs := []schemas.Pair{pair("a", "aa"), pair("b", "bbb"), pair("c", "cc"), pair("d", "dd"), pair("e", "ee")}
	r := Refiner{
		Translate: func(context.Context, []string) ([]string, error) {
			return []string{"aaa", "bb", "rejected", "ddd", "aaa"}, nil
		},
		Rematch: func(_ context.Context, texts []string) ([]schemas.Sentence, error) {
			if !slices.Equal(texts, []string{"aaa", "ddd"}) {
				t.Errorf("%q are matched again", texts)
			}
			return []schemas.Sentence{{}, {Text: "dddd"}}, nil
		},
		Score: func(_ context.Context, _, stylized []string) (scores []float64, _ error) {
			for _, text := range stylized {
				scores = append(scores, float64(len(text)))
			}
			return scores, nil
		},
		Gate: func(_ context.Context, candidates []schemas.Candidate) ([]schemas.Pair, error) {
			passed := make([]schemas.Pair, len(candidates))
			for i, c := range candidates {
				if c.Text != "rejected" {
					passed[i] = pair(c.Neutral, c.Text)
					passed[i].Origin, passed[i].Scores = c.Origin, map[string]float64{}
				}
			}
			return passed, nil
		},
	}
	refined, err := r.Refine(t.Context(), pairs, 3)
	check(t, err)
	var got []string
	for _, p := range refined {
		got = append(got, p.Origin+" "+p.Stylized)
	}
	if want := []string{"refined aaa", "mined bbb", "mined cc", "mined dddd", "mined ee"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}

	// As after an interruption between the new pairs and the retraction of the old.
	if current, stale, round, done := Standing(append(pairs, refined[0], refined[3])); len(current) != 5 || len(stale) != 2 || stale[1].Stylized != "dd" || round != 3 || done {
		t.Errorf("%v stand and %v do not, after round %d, done %v", current, stale, round, done)
	}
	for i := range 20 {
		pairs = append(pairs, pair(string(rune('f'+i)), "x"))
	}
	if _, _, _, done := Standing(append(pairs, refined[0])); !done {
		t.Error("a change of one pair in 25 does not end the refinement")
	}
}
