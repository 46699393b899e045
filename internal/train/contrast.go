package train

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/idiolect/idiolect/internal/assets"
	"github.com/idiolect/idiolect/internal/inference"
	"github.com/idiolect/idiolect/internal/model/checkpoints"
	"github.com/idiolect/idiolect/internal/model/pytorch"
	"github.com/idiolect/idiolect/internal/restyle"
	"github.com/idiolect/idiolect/internal/state/groups"
	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/schemas"
)

const (
	negativeBeams = 5
	// lowConfidence is the geometric mean of a beam's token probabilities under which it is a negative.
	lowConfidence = 0.7
	pairsAtOnce   = 256
)

// contrast turns a generator's run into a contrastive one, and returns the negatives that it has. The samples come from the
// checkpoint that the run continues. Where that has not learnt these styles, a plain run comes first, and takes its place.
func (r *runner) contrast(ctx context.Context, run *pytorch.Job, planned, from schemas.Checkpoint, report func(pytorch.Progress)) (kinds []string, err error) {
	kinds = slices.DeleteFunc(slices.Clone(r.Settings.TrainNegatives), func(kind string) bool { return kind == "authors" && len(planned.Styles) < 2 })
	if len(kinds) == 0 {
		return nil, fmt.Errorf("model %s has one style, so it has no other authors to contrast with: add masked or beams to train.negatives, "+
			"or set train.contrastive=0", planned.Model)
	}
	if adapter, _ := inference.TakesAdapter(run.Base); adapter {
		return nil, fmt.Errorf("the contrastive loss is for BART and T5, and %s takes an adapter: set train.base=facebook/bart-base, or train.contrastive=0", planned.Base)
	}
	var mask, earlier string
	if slices.Contains(kinds, "masked") {
		if mask, err = r.Library.Cache.Model(ctx, r.Settings.MaskModel(r.Styles.Known(groups.Of(planned)[0]).Language), assets.Safetensors); err != nil {
			return nil, fmt.Errorf("train.mask_model: %w", err)
		}
	}
	if from.ID != "" && slices.Equal(from.Styles, planned.Styles) {
		earlier, err = r.Library.Store.Verify(ctx, from, false)
	} else {
		earlier, err = r.plainly(ctx, *run, report)
		run.Base = filepath.Join(earlier, checkpoints.Weights)
	}
	if err != nil {
		return nil, err
	}
	generator, err := restyle.Load(earlier, nil)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, generator.Close()) }()
	report(pytorch.Progress{Message: "writing samples for the contrastive loss, whose negatives are: " + strings.Join(kinds, ", ")})
	run.Contrastive, run.OtherAuthors, run.MaskModel = r.Settings.TrainContrastive, slices.Contains(kinds, "authors"), mask
	run.Earlier = sample(run.Earlier, max(len(run.New), pytorch.LeastReplay)) // no more than are trained on
	byStyle := map[string][]*pytorch.Pair{}
	for _, pairs := range [][]pytorch.Pair{run.New, run.Earlier} {
		for i, pair := range pairs {
			byStyle[pair.Style] = append(byStyle[pair.Style], &pairs[i])
		}
	}
	for _, pairs := range byStyle {
		for some := range slices.Chunk(pairs, pairsAtOnce) {
			if err := addSamples(ctx, generator, some, slices.Contains(kinds, "beams")); err != nil {
				return nil, err
			}
		}
	}
	return kinds, nil
}

// plainly returns the folder of the run's plain result, which an interrupted job finds again.
func (r *runner) plainly(ctx context.Context, run pytorch.Job, report func(pytorch.Progress)) (string, error) {
	run.OutDir += "-plain"
	if _, err := os.Stat(filepath.Join(run.OutDir, "model.json")); err == nil { // the trainer writes that last
		return run.OutDir, nil
	}
	report(pytorch.Progress{Message: "training without the contrastive loss first, which needs an earlier model's outputs"})
	_, err := r.fit(ctx, run, report)
	return run.OutDir, err
}

// addSamples takes pairs of one style.
func addSamples(ctx context.Context, generator *restyle.Generator, pairs []*pytorch.Pair, beams bool) error {
	inputs := make([]string, len(pairs))
	for i, pair := range pairs {
		inputs[i] = pair.Neutral
	}
	results, err := generator.Restyle(ctx, inputs, restyle.Options{Style: pairs[0].Style})
	for i, result := range results {
		if result.Skipped == 0 {
			pairs[i].Positive = result.Texts[0]
		}
	}
	if err != nil || !beams {
		return err
	}
	var doubted []string
	leastLikely := func(_ context.Context, choices []restyle.Choice) (places []int, _ error) {
		for _, choice := range choices {
			last := len(choice.Texts) - 1
			if places = append(places, last); math.Exp(choice.LogProbs[last]) < lowConfidence {
				doubted = append(doubted, choice.Texts[last])
			}
		}
		return places, nil
	}
	results, err = generator.Restyle(ctx, inputs, restyle.Options{Style: pairs[0].Style, Candidates: negativeBeams, Rerank: leastLikely})
	for i, output := range restyle.Best(results) {
		holds := func(sentence string) bool { return strings.Contains(output, sentence) }
		if slices.ContainsFunc(doubted, holds) && !prose.Same(output, pairs[i].Stylized) && !prose.Same(output, pairs[i].Positive) {
			pairs[i].Negatives = []string{output}
		}
	}
	return err
}
