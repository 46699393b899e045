package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"

	"github.com/idiolect/idiolect/internal/eval"
	"github.com/idiolect/idiolect/internal/model/onnx"
	"github.com/idiolect/idiolect/internal/model/pytorch"
	"github.com/idiolect/idiolect/internal/model/rerank"
	"github.com/idiolect/idiolect/internal/state/groups"
	"github.com/idiolect/idiolect/internal/state/origins"
	"github.com/idiolect/idiolect/internal/text/language"
	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/internal/train"
	"github.com/idiolect/idiolect/processors/invert"
	"github.com/idiolect/idiolect/schemas"
)

// Examination says what Evaluate scores, and how.
type Examination struct {
	eval.Task
	Outputs           []string // nil has a generator write them
	Checkpoint        string   // that generator; empty is the served one
	Beams, Candidates int      // 0 takes its own
	Forward           bool     // whether the teacher's few-shot forward transfer stands beside it
	JudgedAs          string   // the style whose classifier and language model score; empty is its own
}

// Evaluate scores a style's outputs beside the baselines.
func (a *App) Evaluate(ctx context.Context, e Examination) (*eval.Report, error) {
	style, err := a.StyleFor(ctx, e.Style, e.Inputs)
	if err != nil {
		return nil, err
	}
	defer a.restTeacher()
	models, err := a.examiners(ctx, style, e)
	if err != nil {
		return nil, err
	}
	if err := eval.Check(e.Task, models); err != nil { // before anything slow or paid for
		return nil, err
	}
	subject := eval.System{Name: "outputs", Outputs: e.Outputs}
	if e.Outputs == nil {
		if subject, err = a.student(ctx, e); err != nil {
			return nil, err
		}
	}
	report, err := eval.Run(ctx, e.Task, subject, e.Forward, models)
	if err != nil {
		return nil, err
	}
	all, err := a.State.Jobs.Checkpoints(ctx)
	report.History = slices.DeleteFunc(all, func(c schemas.Checkpoint) bool {
		return !groups.Has(c, e.Style) || c.Kind != schemas.KindGenerator || c.ID == ""
	})
	if err == nil {
		report.Pool, err = a.State.Pools.Whole(ctx, e.Style)
	}
	return report, err
}

// StyleFor is a style with its defaults, which need not exist: then it has the language of the texts.
func (a *App) StyleFor(ctx context.Context, name string, texts []string) (schemas.Style, error) {
	style, err := a.style(ctx, name)
	if !a.State.Styles.HasLanguage(name) {
		style.Language = cmp.Or(a.config.StyleLanguage, language.Detect(texts))
	}
	return style, err
}

// student decodes as the serve stage would, but any checkpoint, and never an earlier one in its place.
func (a *App) student(ctx context.Context, e Examination) (system eval.System, err error) {
	checkpoint, err := a.generator(ctx, e.Style, e.Checkpoint)
	if err != nil {
		return system, err
	}
	generator, err := train.Load(ctx, a.training(), checkpoint, onnx.LoadGenerator)
	if err != nil {
		return system, err
	}
	search := a.search(e.Style, checkpoint, e.Beams, e.Candidates)
	system = eval.System{Name: "model", Source: fmt.Sprintf("%s (%s, %d pairs, beams %d, candidates %d)",
		checkpoint.ID, checkpoint.Base, checkpoint.Pairs, max(search.Beams, search.Candidates), max(1, search.Candidates))}
	slog.Info("restyling", "sentences", len(e.Inputs), "checkpoint", checkpoint.ID)
	system.Outputs, _, err = generator.Restyle(ctx, prose.Each(e.Inputs, prose.Tidy), search)
	return system, errors.Join(err, generator.Close())
}

func (a *App) search(style string, checkpoint schemas.Checkpoint, beams, candidates int) onnx.Search {
	return onnx.Search{Style: style, Beams: cmp.Or(beams, checkpoint.Beams), Candidates: cmp.Or(candidates, checkpoint.Candidates), Choose: a.judges(style).Choose}
}

func (a *App) judges(style string) rerank.Judges {
	return rerank.Judges{Style: a.classifiers.of(style), Embed: func(ctx context.Context, texts []string) ([][]float32, error) { return a.embedFor(ctx, style, texts) }}
}

// examiners leaves out the models that a style cannot have. The others are opened when first called for.
func (a *App) examiners(ctx context.Context, style schemas.Style, e Examination) (m eval.Models, err error) {
	judgedAs := cmp.Or(e.JudgedAs, e.Style)
	if m.Classifier, err = a.inUse(ctx, judgedAs, schemas.KindClassifier); err != nil {
		return m, err
	}
	m.Classifier.Threshold = *cmp.Or(a.config.FilterThreshold, &m.Classifier.Threshold)
	m.Classify = a.classifiers.of(judgedAs)
	m.TokenEncoder = func(ctx context.Context) (eval.TokenEncoder, string, error) { return a.tokenEncoder(ctx, style) }
	if name := a.inferenceModel(style); name != "" {
		m.Inference = func(ctx context.Context) (eval.Inference, string, error) {
			model, err := a.inference(ctx, style)
			return model, name, err
		}
	}
	if pairs, err := a.State.Pairs.Since(ctx, judgedAs, nil); err != nil {
		return m, err
	} else if pairs > 0 {
		m.LanguageModel = func(ctx context.Context) (eval.LanguageModel, string, error) {
			return a.languageModel(ctx, judgedAs)
		}
	}
	m.Teacher = func(ctx context.Context) (eval.Teacher, []schemas.Demonstration, error) {
		shown, err := a.examples(ctx, e.Style, e.References)
		if err != nil {
			return nil, nil, err
		}
		teacher, err := a.teacher(ctx)
		return teacher, shown, err
	}
	m.Pairs = func(ctx context.Context) ([]schemas.Pair, error) { return a.State.Pairs.Current(ctx, e.Style) }
	m.Concurrency = a.config.LLMConcurrency
	return m, nil
}

// trainable returns the author's pairs that are not held out.
func (a *App) trainable(ctx context.Context, style string) ([]schemas.Pair, error) {
	pairs, err := a.State.Pairs.Current(ctx, style)
	return slices.DeleteFunc(pairs, func(p schemas.Pair) bool { return !origins.Authored(p.Origin) || prose.HeldOut(p.Stylized) }), err
}

// examples are the fixed demonstrations of a style, or of its pairs if it has no pool. None is a reference.
func (a *App) examples(ctx context.Context, style string, references []string) ([]schemas.Demonstration, error) {
	pairs, err := a.trainable(ctx, style)
	if err != nil {
		return nil, err
	}
	tested := prose.Each(references, prose.Letters)
	slices.Sort(tested)
	leaks := func(d schemas.Demonstration) bool {
		_, found := slices.BinarySearch(tested, prose.Letters(d.Stylized))
		return found
	}
	pool, _, err := a.State.Pools.Pool(ctx, style)
	if pool = slices.Clone(pool); len(pool) == 0 {
		for _, p := range pairs {
			pool = append(pool, schemas.Demonstration{SentenceID: p.SentenceID, Stylized: p.Stylized, Neutral: p.Neutral})
		}
	}
	if pool = slices.DeleteFunc(pool, leaks); len(pool) == 0 && err == nil {
		err = fmt.Errorf("style %s has no demonstrations or pairs to show the teacher, beside the references: ingest or import some", style)
	}
	return invert.Fixed(pool, a.config.LLMDemonstrations), err
}

func (a *App) languageModel(ctx context.Context, style string) (*onnx.LanguageModel, string, error) {
	pairs, err := a.trainable(ctx, style)
	if err != nil {
		return nil, "", err
	}
	var sentences []string
	for _, pair := range pairs {
		sentences = append(sentences, prose.Tidy(pair.Stylized))
	}
	slices.Sort(sentences)
	model, err := a.training().LanguageModel(ctx, filepath.Join(a.home, "eval", style), slices.Compact(sentences), func(p pytorch.Progress) {
		if p.Message != "" {
			slog.Info("language model: " + p.Message)
		}
	})
	if err != nil {
		return nil, "", err
	}
	a.onClose(model.Close)
	return model, a.config.EvalLanguageModel + "|tuned on:" + style, nil
}
