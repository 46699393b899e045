package train

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/idiolect/idiolect/internal/eval/metrics"
	"github.com/idiolect/idiolect/internal/eval/success"
	"github.com/idiolect/idiolect/internal/inference"
	"github.com/idiolect/idiolect/internal/model"
	"github.com/idiolect/idiolect/internal/model/pytorch"
	"github.com/idiolect/idiolect/internal/restyle"
	"github.com/idiolect/idiolect/internal/text/everyday"
	"github.com/idiolect/idiolect/internal/text/language"
	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/processors/finetune"
	"github.com/idiolect/idiolect/schemas"
)

// lostShare is the most held-out sentences of the author's that a classifier's threshold may reject.
const lostShare = 0.05

// fewestJudged is the held-out pairs that it takes to call a generator better than copying.
const fewestJudged = 10

// leastSuccess is the share of rewrites that must succeed for a generator to be called a success.
const leastSuccess = 0.2

// mostCollected bounds the sentences that a threshold is set on.
const mostCollected = 5000

// calibrate records an exported classifier's held-out accuracy, and sets its threshold:
// one half, or less where that would turn away too much of the author's own writing.
func calibrate(ctx context.Context, run pytorch.Job, collected []string, checkpoint *schemas.Checkpoint) (err error) {
	classifier, err := inference.LoadClassifier(run.OutDir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, classifier.Close()) }()
	neutral, stylized := sides(run.Validation)
	if collected = sample(collected, mostCollected); len(collected) == 0 { // another program has written the pairs
		collected = stylized
	}
	scores, err := classifier.Score(ctx, slices.Concat(stylized, neutral, collected))
	if err != nil {
		return err
	}
	n := len(stylized)
	checkpoint.Scores["accuracy"] = (metrics.AtLeast(scores[:n], 0.5).Value() + 1 - metrics.AtLeast(scores[n:2*n], 0.5).Value()) / 2
	authors := slices.Sorted(slices.Values(scores[2*n:]))
	checkpoint.Threshold = min(0.5, authors[int(lostShare*float64(len(authors)))])
	checkpoint.Scores["collected"] = float64(len(authors))
	checkpoint.Scores["collected_kept"] = metrics.AtLeast(authors, checkpoint.Threshold).Value()
	return nil
}

// Examine implements the finetune stage's examiner, on the files as the store has them.
func (r Runner) Examine(ctx context.Context, name string, generator, classifier schemas.Checkpoint, heldOut []schemas.Pair) (marks finetune.Marks, err error) {
	loaded, err := r.Library.Generator(ctx, generator)
	if err != nil {
		return marks, err
	}
	defer func() { err = errors.Join(err, loaded.Close()) }()
	judges := r.Server.Judges(name)
	judges.Style = func(context.Context, []string) ([]float64, error) { return nil, nil }
	if classifier.ID != "" {
		judge, loading := model.Load(ctx, r.Library, classifier, inference.LoadClassifier)
		if loading != nil {
			return marks, loading
		}
		defer func() { err = errors.Join(err, judge.Close()) }()
		judges.Style = judge.Score
	}
	inputs, references := sides(examples(generator, sample(heldOut, mostValidation)))
	options := restyle.Options{Style: name, Beams: generator.Beams, Candidates: generator.Candidates, Rerank: judges.Choose, Protected: r.Config.Protected()}
	if options.Judge, err = r.Library.Judge(ctx, r.State.Styles.Known(name), generator); err != nil {
		return marks, err
	}
	results, err := loaded.Restyle(ctx, inputs, options)
	if err != nil || len(inputs) == 0 {
		return marks, err
	}
	outputs := restyle.Best(results)
	style, err := judges.Style(ctx, prose.Each(outputs, prose.Plain))
	marks = finetune.Marks{Joint: metrics.Joint(inputs, outputs, references, style), Scores: map[string]float64{}}
	for name, measure := range map[string]metrics.Measure{
		"joint": marks.Joint, "bleu": metrics.BLEU(outputs, references, metrics.SplittingOf(references)), "chrf": metrics.ChrF(outputs, references),
		"copy_bleu": metrics.BLEU(inputs, references, metrics.SplittingOf(references)), "copy_chrf": metrics.ChrF(inputs, references),
		"copy_rate": metrics.Copies(outputs, inputs), "style_accuracy": metrics.AtLeast(style, 0.5),
	} {
		if value := measure.Value(); !math.IsNaN(value) {
			marks.Scores[name] = value
		}
	}
	if err == nil {
		err = r.markSuccess(ctx, loaded, options, inputs, &marks)
	}
	return marks, err
}

// markSuccess adds the headline, if the style has judges of success. In English that is on everyday sentences, and otherwise on the held-out ones.
func (r Runner) markSuccess(ctx context.Context, generator *restyle.Generator, options restyle.Options, inputs []string, marks *finetune.Marks) error {
	successJudges, err := r.successJudges(ctx, options.Style)
	if successJudges == nil {
		return err
	}
	if language.Primary(r.State.Styles.Known(options.Style).Language) == language.English {
		_, inputs = everyday.Sentences()
	}
	results, err := generator.Restyle(ctx, inputs, options)
	if err != nil {
		return err
	}
	finding, err := successJudges.Judge(ctx, inputs, restyle.Best(results))
	if err != nil {
		return err
	}
	marks.Success = finding.Share(success.Verdict.Succeeds)
	marks.Scores["success"], marks.Scores["overused"] = marks.Success.Value(), float64(len(finding.Overused))
	marks.Scores["meaning_kept"] = finding.Share(func(v success.Verdict) bool { return v.Meaning }).Value()
	return nil
}

// Warning says why a generator should not be called a success in a style, with the remedy, or nothing.
func Warning(generator schemas.Checkpoint, style string) string {
	score := func(name string) float64 {
		if own, ok := generator.Scores[name+"/"+style]; ok {
			return own
		}
		return generator.Scores[name]
	}
	const remedy = "It answers until there is a better one: give the style more text."
	ours, copying, pairs := score("chrf"), score("copy_chrf"), generator.Scores["validation_pairs"]
	switch _, measured := generator.Scores["success"]; {
	case measured && score("success") < leastSuccess:
		return fmt.Sprintf("only %.0f%% of its rewrites succeed. %s", 100*score("success"), remedy)
	case measured:
	case ours < copying && score("bleu") <= score("copy_bleu"): // chrF alone favours copying, even over a useful model
		return fmt.Sprintf("it does worse than copying its input (chrF %.1f against %.1f; held-out pairs: %.0f). %s", ours, copying, pairs, remedy)
	case pairs < fewestJudged:
		return fmt.Sprintf("it has too few held-out pairs (%.0f) to show that it does better than copying its input. %s", pairs, remedy)
	}
	return ""
}
