package mining

import (
	"context"
	"slices"

	"github.com/idiolect/idiolect/internal/eval/metrics"
	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/schemas"
)

const (
	// RoundScore is the entry of a mined pair's scores that holds the round in which it was made. Matching is round 0.
	RoundScore = "round"
	// settled is the share of pairs under which a round's changes end the refinement.
	settled = 0.05
)

// Standing sorts a style's mined pairs out. An interruption may leave two for one neutral sentence, and then the later stands.
// It also returns the latest round, and whether that changed too few pairs to go on.
func Standing(mined []schemas.Pair) (current, stale []schemas.Pair, round int, done bool) {
	latest, changed := map[string]int{}, 0
	for i, pair := range mined {
		latest[pair.Neutral], round = i, max(round, int(pair.Scores[RoundScore]))
	}
	for i, pair := range mined {
		if latest[pair.Neutral] != i {
			stale = append(stale, pair)
		} else if current = append(current, pair); int(pair.Scores[RoundScore]) == round {
			changed++
		}
	}
	return current, stale, round, float64(changed) < settled*float64(len(current))
}

// Refiner is what one round after the training needs.
type Refiner struct {
	// Translate restyles with the model that was trained on the pairs.
	Translate func(ctx context.Context, neutral []string) ([]string, error)
	// Rematch gives each text's match among the author's sentences, with its source, or nothing.
	Rematch func(ctx context.Context, texts []string) ([]schemas.Sentence, error)
	// Gate returns the pair that each candidate becomes, which is zero if it is rejected.
	Gate  func(ctx context.Context, candidates []schemas.Candidate) ([]schemas.Pair, error)
	Score Scorer
}

// Refine returns each pair or a better one for its neutral side: the model's translation, or then that translation's own match.
// Held-out pairs stay, so that every round is judged on the same.
func (r Refiner) Refine(ctx context.Context, pairs []schemas.Pair, round int) ([]schemas.Pair, error) {
	refined := slices.Clone(pairs)
	var open []*schemas.Pair
	for i, pair := range refined {
		if pair.Origin == schemas.OriginRefined || !prose.HeldOut(pair.Stylized) {
			open = append(open, &refined[i])
		}
	}
	taken := map[string]bool{} // a style has one pair of an origin for each stylized sentence
	for _, pair := range pairs {
		taken[pair.Origin+pair.SentenceID] = true
	}
	neutral, _ := sides(open)
	translations, err := r.Translate(ctx, neutral)
	if err != nil {
		return nil, err
	}
	offers := make([]schemas.Sentence, len(open))
	for i, text := range translations {
		offers[i] = schemas.Sentence{Text: text, Source: open[i].Source}
	}
	if err := r.offer(ctx, open, offers, schemas.OriginRefined, round, taken); err != nil {
		return nil, err
	}
	open = slices.DeleteFunc(open, func(pair *schemas.Pair) bool { return pair.Origin != schemas.OriginRefined })
	_, stylized := sides(open)
	if offers, err = r.Rematch(ctx, stylized); err != nil {
		return nil, err
	}
	return refined, r.offer(ctx, open, offers, schemas.OriginMined, round, taken)
}

// offer replaces each pair whose offer scores higher and passes the gate.
func (r Refiner) offer(ctx context.Context, pairs []*schemas.Pair, offers []schemas.Sentence, origin string, round int, taken map[string]bool) error {
	var contested []*schemas.Pair
	var candidates []schemas.Candidate
	var texts []string
	for i, s := range offers {
		s.Style = pairs[i].Style
		if s.ID = schemas.SentenceID(s.Style, s.Text); schemas.CheckText(s.Text) == nil && !taken[origin+s.ID] && !prose.Same(s.Text, pairs[i].Stylized) {
			contested, texts = append(contested, pairs[i]), append(texts, prose.Tidy(s.Text))
			candidates = append(candidates, schemas.Candidate{Sentence: s, Neutral: pairs[i].Neutral, Origin: origin})
		}
	}
	neutral, stylized := sides(contested)
	scores, err := r.Score(ctx, slices.Concat(neutral, neutral), slices.Concat(stylized, texts))
	if err != nil {
		return err
	}
	var beaten []*schemas.Pair
	var better []schemas.Candidate
	for i, pair := range contested {
		if scores[len(contested)+i] > scores[i] {
			beaten, better = append(beaten, pair), append(better, candidates[i])
		}
	}
	passed, err := r.Gate(ctx, better)
	for i, pair := range passed {
		if pair.SentenceID != "" && !taken[origin+pair.SentenceID] {
			pair.Scores[RoundScore], taken[origin+pair.SentenceID] = float64(round), true
			*beaten[i] = pair
		}
	}
	return err
}

func sides(pairs []*schemas.Pair) (neutral, stylized []string) {
	for _, pair := range pairs {
		neutral, stylized = append(neutral, prose.Tidy(pair.Neutral)), append(stylized, prose.Tidy(pair.Stylized))
	}
	return neutral, stylized
}

// Copies is the share of pairs whose sides are the same.
func Copies(pairs []schemas.Pair) (share float64) {
	for _, pair := range pairs {
		if prose.Same(pair.Neutral, pair.Stylized) {
			share += 1 / float64(len(pairs))
		}
	}
	return share
}

// Mean scores pairs as they are.
func (s Scorer) Mean(ctx context.Context, pairs []schemas.Pair) (float64, error) {
	each := make([]*schemas.Pair, len(pairs))
	for i := range pairs {
		each[i] = &pairs[i]
	}
	neutral, stylized := sides(each)
	scores, err := s(ctx, neutral, stylized)
	return metrics.Mean(scores).Value(), err
}
