package pairs

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/idiolect/idiolect/internal/inference"
	"github.com/idiolect/idiolect/internal/mining"
	"github.com/idiolect/idiolect/internal/model"
	"github.com/idiolect/idiolect/internal/restyle"
	"github.com/idiolect/idiolect/internal/state/origins"
	"github.com/idiolect/idiolect/internal/telemetry/progress"
	"github.com/idiolect/idiolect/internal/text/corpus"
	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/vectorstore"
)

// Mining says what Mine works on, and how.
type Mining struct {
	Style             string
	Neutral, Stylized []corpus.Row // a sentence of either is in its row's Stylized
	Cosine            bool
	Threshold         float64
	Iterations        int
	Movers            bool   // whether refinement goes by Word Mover's Distance, and not by the joint score
	Vectors           string // a fastText file for that; empty takes the embedder's token vectors
	Matched           func(matches int, verdicts Verdicts)
	Refined           func(Round)
}

// Round is the state of the mined pairs after a round. Its Joint is NaN while the style has no classifier.
type Round struct {
	Number, Pairs, Changed int
	Copies, Joint          float64
}

// miner is a run of Mine.
type miner struct {
	Mining
	sources *Sources
	matcher mining.Matcher
	joint   mining.Scorer
	movers  mining.Scorer
}

// Mine matches two corpora, and refines the pairs. All its state is in those, so it goes on from the last whole round.
func (svc *Sources) Mine(ctx context.Context, task Mining) (err error) {
	m := &miner{Mining: task, sources: svc}
	m.Neutral, m.Stylized = Distinct(m.Style, m.Neutral), Distinct(m.Style, m.Stylized)
	if err := svc.Styles.Declare(ctx, m.Style, corpus.Texts(m.Stylized)); err != nil {
		return err
	}
	embedder, err := svc.Library.Embedder(ctx, svc.Styles.Known(m.Style))
	if err == nil {
		err = m.chooseMovers(embedder)
	}
	if err != nil {
		return err
	}
	dir := filepath.Join(svc.Home, "mining", m.Style)
	store, err := scratchStore(dir, embedder)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, store.Close(), os.RemoveAll(dir)) }()
	bars := progress.Series{Out: svc.Progress}
	m.matcher = mining.Matcher{Store: store, Embed: embedder.Embed, Cosine: m.Cosine, Threshold: m.Threshold, Progress: bars.Set}
	matches, err := m.matcher.Match(ctx, prose.Each(corpus.Texts(m.Neutral), prose.Tidy), prose.Each(corpus.Texts(m.Stylized), prose.Tidy))
	if bars.Close(); err == nil {
		err = m.admit(ctx, matches)
	}
	if err != nil || m.Iterations == 0 {
		return err
	}
	return m.iterate(ctx)
}

// scratchStore clears what an interrupted run has left. One that is under way holds the store's lock.
func scratchStore(dir string, embedder *inference.Embedder) (vectorstore.Store, error) {
	space := vectorstore.Space{Embedder: "mining", Dimensions: embedder.Dimensions()}
	old, err := vectorstore.OpenEmbedded(dir, space)
	if err == nil {
		err = errors.Join(old.Close(), os.RemoveAll(dir))
	}
	if err != nil {
		return nil, fmt.Errorf("%w; if the style is not being mined, delete that folder", err)
	}
	return vectorstore.OpenEmbedded(dir, space)
}

func (m *miner) chooseMovers(embedder *inference.Embedder) (err error) {
	vectors := func(ctx context.Context, texts []string) ([][][]float32, error) {
		all, err := embedder.EmbedTokens(ctx, texts)
		for i, tokens := range all {
			all[i] = tokens[1 : len(tokens)-1] // without the special ones
		}
		return all, err
	}
	if m.Vectors != "" {
		vectors, err = mining.FastText(m.Vectors, corpus.Texts(m.Neutral), corpus.Texts(m.Stylized))
	}
	m.movers = mining.Movers(vectors)
	return err
}

// standing also withdraws what an interrupted round has left behind.
func (m *miner) standing(ctx context.Context) (pairs []schemas.Pair, round int, done bool, err error) {
	if pairs, err = m.sources.Pairs.Current(ctx, m.Style); err != nil {
		return nil, 0, false, err
	}
	pairs, stale, round, done := mining.Standing(slices.DeleteFunc(pairs, func(p schemas.Pair) bool { return !origins.Of(p.Origin).Mined }))
	return pairs, round, done, m.sources.Supersede(ctx, nil, stale)
}

// admit passes over the matches of sentences that have a pair.
func (m *miner) admit(ctx context.Context, matches []mining.Match) error {
	known, _, _, err := m.standing(ctx)
	if err != nil {
		return err
	}
	used := map[string]bool{}
	for _, pair := range known {
		used[pair.Neutral], used[pair.SentenceID] = true, true
	}
	var candidates []schemas.Candidate
	margins := map[string]float64{}
	for _, match := range matches {
		if neutral, s := m.Neutral[match.Neutral].Stylized, sentenceOf(m.Style, m.Stylized[match.Stylized]); !used[neutral] && !used[s.ID] {
			candidates, margins[s.ID] = append(candidates, schemas.Candidate{Sentence: s, Neutral: neutral, Origin: schemas.OriginMined}), match.Score
		}
	}
	verdicts, err := m.sources.admit(ctx, m.Style, candidates, func(pair schemas.Pair) { pair.Scores["match"] = margins[pair.SentenceID] })
	if err == nil {
		m.Matched(len(matches), verdicts)
	}
	return err
}

func (m *miner) iterate(ctx context.Context) error {
	for first := true; ; first = false {
		pairs, round, done, err := m.standing(ctx)
		if err != nil {
			return err
		} else if len(pairs) == 0 {
			return errors.New("no match passed the gate, so there is nothing to train on: lower --threshold, or give corpora that have more in common")
		}
		checkpoint, err := m.sources.Train.Now(ctx, m.Style, false)
		if err == nil && first {
			if err = m.chooseJoint(ctx); err == nil {
				err = m.report(ctx, round, pairs, 0)
			}
		}
		if err != nil || done || round >= m.Iterations {
			return err
		}
		refined, err := m.refiner(checkpoint, round+1).Refine(ctx, pairs, round+1)
		if err != nil {
			return err
		}
		var better, beaten []schemas.Pair
		for i, pair := range refined {
			if pair.SentenceID != pairs[i].SentenceID {
				better, beaten = append(better, pair), append(beaten, pairs[i])
			}
		}
		if err = m.sources.Supersede(ctx, better, beaten); err == nil {
			err = m.report(ctx, round+1, refined, len(better))
		}
		if err != nil || len(better) == 0 {
			return err
		}
	}
}

// chooseJoint keeps to the first classifier and language model, so that the rounds of a run can be compared.
func (m *miner) chooseJoint(ctx context.Context) error {
	svc := m.sources
	checkpoint, err := svc.Catalog.Serving(ctx, m.Style, schemas.KindClassifier)
	if err == nil && checkpoint.ID == "" && !m.Movers {
		err = errors.New("the joint score needs a classifier, which takes 100 pairs whose sides differ: lower --threshold, or give --refine wmd")
	}
	if err != nil || checkpoint.ID == "" {
		return err
	}
	classifier, err := model.Load(ctx, svc.Library, checkpoint, inference.LoadClassifier)
	if err != nil {
		return err
	}
	svc.Library.Own(classifier.Close)
	fluency, _, err := svc.Eval.LanguageModel(ctx, m.Style)
	judges := svc.Server.Judges(m.Style)
	judges.Style = classifier.Score
	m.joint = mining.Joint(judges, fluency.Surprise)
	return err
}

func (m *miner) report(ctx context.Context, number int, pairs []schemas.Pair, changed int) (err error) {
	round := Round{Number: number, Pairs: len(pairs), Changed: changed, Copies: mining.Copies(pairs), Joint: math.NaN()}
	if m.joint != nil {
		round.Joint, err = m.joint.Mean(ctx, pairs)
	}
	if err == nil {
		m.Refined(round)
	}
	return err
}

// refiner translates with the round's own checkpoint, also if that was declined.
func (m *miner) refiner(checkpoint schemas.Checkpoint, round int) mining.Refiner {
	r := mining.Refiner{Score: m.joint}
	if m.Movers {
		r.Score = m.movers
	}
	r.Translate = func(ctx context.Context, neutral []string) ([]string, error) {
		generator, err := m.sources.Library.Generator(ctx, checkpoint)
		if err != nil {
			return nil, err
		}
		results, err := generator.Restyle(ctx, neutral, restyle.Options{Style: m.Style, Sampling: &inference.Sampling{TopK: 50, Temperature: 0.7, Seed: uint64(round)}})
		return restyle.Best(results), errors.Join(err, generator.Close())
	}
	r.Rematch = func(ctx context.Context, texts []string) ([]schemas.Sentence, error) {
		places, err := m.matcher.Rematch(ctx, texts)
		sentences := make([]schemas.Sentence, len(places))
		for i, place := range places {
			if place >= 0 {
				sentences[i] = sentenceOf(m.Style, m.Stylized[place])
			}
		}
		return sentences, err
	}
	r.Gate = func(ctx context.Context, candidates []schemas.Candidate) ([]schemas.Pair, error) {
		return m.sources.judge(ctx, m.Style, candidates, &Verdicts{Rejected: map[string]int{}})
	}
	return r
}
