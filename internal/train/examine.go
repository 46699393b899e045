package train

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/idiolect/idiolect/internal/eval"
	"github.com/idiolect/idiolect/internal/eval/metrics"
	"github.com/idiolect/idiolect/internal/eval/success"
	"github.com/idiolect/idiolect/internal/inference"
	"github.com/idiolect/idiolect/internal/model"
	"github.com/idiolect/idiolect/internal/restyle"
	"github.com/idiolect/idiolect/internal/text/everyday"
	"github.com/idiolect/idiolect/internal/text/language"
	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/schemas"
)

// examine goes by the files as the store has them.
func (r *runner) examine(ctx context.Context, generator, classifier schemas.Checkpoint, pairs *stock) (m marks, err error) {
	loaded, err := r.Library.On(r.gpu).Generator(ctx, generator)
	if err != nil {
		return m, err
	}
	defer func() { err = errors.Join(err, loaded.Close()) }()
	style, judges := r.Styles.Known(pairs.style), r.Server.Judges(pairs.style)
	judges.Style = func(context.Context, []string) ([]float64, error) { return nil, nil }
	if classifier.ID != "" {
		judge, loading := model.Load(ctx, r.Library, classifier, inference.LoadClassifier)
		if loading != nil {
			return m, loading
		}
		defer func() { err = errors.Join(err, judge.Close()) }()
		judges.Style = judge.Score
	}
	options := restyle.Options{Style: pairs.style, Beams: generator.Beams, Candidates: generator.Candidates, Rerank: judges.Choose, Protected: r.Protect.Protected()}
	if options.Judge, err = r.Library.Judge(ctx, style, generator); err != nil {
		return m, err
	}

	var inputs, references []string
	for _, pair := range sample(pairs.heldOut.Items, mostValidation) {
		e := example(pair, prose.Tidy, r.Protect.Mask)
		inputs, references = append(inputs, e.Neutral), append(references, e.Stylized)
	}
	began := time.Now()
	results, err := loaded.Restyle(ctx, inputs, options)
	took := time.Since(began)
	if err != nil || len(inputs) == 0 {
		return m, err
	} else if r.gpu != "" && model.IsAdapter(generator) { // which is not where it is served
		took = 0
	}
	outputs := restyle.Best(results)
	styled, err := judges.Style(ctx, prose.Each(outputs, prose.Plain))
	if err != nil {
		return m, err
	}
	m = marks{joint: metrics.Joint(inputs, outputs, references, styled), scores: map[string]float64{}, seconds: took.Seconds()}
	for name, measure := range map[string]metrics.Measure{
		"joint": m.joint, "bleu": metrics.BLEU(outputs, references, metrics.SplittingOf(references)), "chrf": metrics.ChrF(outputs, references),
		"copy_bleu": metrics.BLEU(inputs, references, metrics.SplittingOf(references)), "copy_chrf": metrics.ChrF(inputs, references),
		"copy_rate": metrics.Copies(outputs, inputs), "style_accuracy": metrics.AtLeast(styled, 0.5),
	} {
		if value := measure.Value(); !math.IsNaN(value) {
			m.scores[name] = value
		}
	}

	if !eval.MeasuresSuccess(r.Library, style, len(pairs.authored.Items)) {
		return m, nil
	} else if language.Primary(style.Language) == language.English && !pairs.ownInputs() {
		_, inputs = everyday.Sentences()
		if results, err = loaded.Restyle(ctx, inputs, options); err != nil {
			return m, err
		}
	}
	finding, err := r.judgeSuccess(ctx, style, pairs.authored.Items, inputs, restyle.Best(results))
	if err != nil {
		return m, err
	}
	m.success = finding.Share(success.Verdict.Succeeds)
	m.scores["success"], m.scores["overused"] = m.success.Value(), float64(len(finding.Overused))
	m.scores["meaning_kept"] = finding.Share(func(v success.Verdict) bool { return v.Meaning }).Value()
	return m, nil
}

func (r *runner) judgeSuccess(ctx context.Context, style schemas.Style, authored []schemas.Pair, inputs, outputs []string) (success.Finding, error) {
	authored = slices.Clone(authored)
	for i, pair := range authored {
		authored[i].Neutral, authored[i].Stylized = r.Protect.Mask(pair.Neutral), r.Protect.Mask(pair.Stylized)
	}
	judges, closeJudges, err := eval.SuccessJudges(ctx, r.Library, style, authored)
	if err != nil {
		return success.Finding{}, err
	}
	finding, err := judges.Judge(ctx, inputs, outputs)
	return finding, errors.Join(err, closeJudges())
}
