package eval

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"

	"github.com/idiolect/idiolect/internal/eval/success"
	"github.com/idiolect/idiolect/internal/inference"
	"github.com/idiolect/idiolect/internal/model"
	"github.com/idiolect/idiolect/internal/state"
	"github.com/idiolect/idiolect/internal/state/groups"
	"github.com/idiolect/idiolect/internal/style"
	"github.com/idiolect/idiolect/internal/teacher"
	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/processors/invert"
	"github.com/idiolect/idiolect/processors/serve"
	"github.com/idiolect/idiolect/schemas"
)

// Service evaluates with the models that the settings and a style call for.
type Service struct {
	Jobs    *state.Jobs
	Pairs   *state.Pairs
	Pools   *state.Pools
	Home    string
	Styles  *style.Service
	Library *model.Library
	Server  *model.Server
	Teacher *teacher.Service
	Gates   model.Gates

	Mask                        func(string) string
	FilterThreshold             *float64
	FluencyModel, Device        string // the language model that is tuned on a style, and where
	Concurrency, Demonstrations int    // of requests to the teacher
}

// Examination says what Evaluate scores, and how.
type Examination struct {
	Task
	Outputs    []string      // nil has a generator write them
	Checkpoint string        // that generator; empty is the served one
	Options    serve.Options // how it is asked, but for the style
	Forward    bool          // whether the teacher's few-shot forward transfer stands beside it
	JudgedAs   string        // the style whose classifier and language model score; empty is its own
}

// Evaluate scores a style's outputs beside the baselines.
func (svc *Service) Evaluate(ctx context.Context, e Examination) (*Report, error) {
	style, err := svc.Styles.ForTexts(ctx, e.Style, e.Inputs)
	if err != nil {
		return nil, err
	}
	defer svc.Teacher.Rest()
	models, err := svc.examiners(ctx, style, e)
	if err != nil {
		return nil, err
	}
	if err := Check(e.Task, models); err != nil { // before anything slow or paid for
		return nil, err
	}
	subject := System{Name: "outputs", Outputs: e.Outputs}
	if e.Outputs == nil {
		e.Options.Style = e.Style
		slog.Info("restyling", "sentences", len(e.Inputs))
		outputs, c, err := svc.Server.Try(ctx, e.Checkpoint, e.Options, e.Inputs)
		if err != nil {
			return nil, err
		}
		subject = System{Name: "model", Outputs: outputs, Source: fmt.Sprintf("%s (%s, %d pairs, beams %d, candidates %d)", c.ID, c.Base, c.Pairs, c.Beams, c.Candidates)}
	}
	report, err := Run(ctx, e.Task, subject, e.Forward, models)
	if err != nil {
		return nil, err
	}
	all, err := svc.Jobs.Checkpoints(ctx)
	report.History = slices.DeleteFunc(all, func(c schemas.Checkpoint) bool {
		return !groups.Has(c, e.Style) || c.Kind != schemas.KindGenerator || c.ID == ""
	})
	if err == nil {
		report.Pool, err = svc.Pools.Whole(ctx, e.Style)
	}
	return report, err
}

// examiners leaves out the models that a style cannot have. The others are opened when first called for.
func (svc *Service) examiners(ctx context.Context, style schemas.Style, e Examination) (m Models, err error) {
	judgedAs := cmp.Or(e.JudgedAs, e.Style)
	if err := svc.Jobs.Sync(ctx); err != nil {
		return m, err
	}
	m.Classifier = svc.Jobs.Serving(judgedAs, schemas.KindClassifier)
	m.Classifier.Threshold = *cmp.Or(svc.FilterThreshold, &m.Classifier.Threshold)
	m.Classify = svc.Server.Classifier(judgedAs)
	m.TokenEncoder = func(ctx context.Context) (*inference.Embedder, string, error) {
		return svc.Library.TokenEncoder(ctx, style)
	}
	if name := svc.Library.InferenceName(style); name != "" {
		m.Inference = func(ctx context.Context) (*inference.NLI, string, error) {
			model, err := svc.Library.Inference(ctx, style)
			return model, name, err
		}
	}
	pairs, err := svc.Pairs.Current(ctx, judgedAs)
	if err != nil {
		return m, err
	} else if len(pairs) > 0 {
		m.LanguageModel = func(ctx context.Context) (*inference.LanguageModel, string, error) {
			return svc.LanguageModel(ctx, judgedAs)
		}
	}
	author := style
	if author.Name, pairs = judgedAs, Authored(judgedAs, pairs); MeasuresSuccess(svc.Library, author, len(pairs)) {
		m.SuccessJudges = func(ctx context.Context) (success.Judges, string, error) {
			successJudges, closeJudges, err := SuccessJudges(ctx, svc.Library, author, pairs)
			if err == nil {
				svc.Library.Own(closeJudges)
			}
			return successJudges, fmt.Sprintf("%s|%d pairs of:%s", svc.Library.MeaningJudgeName(author), len(pairs), judgedAs), err
		}
	}
	m.Teacher = func(ctx context.Context) (Teacher, []schemas.Demonstration, error) {
		shown, err := svc.examples(ctx, e.Style, e.References)
		if err != nil {
			return nil, nil, err
		}
		teacher, err := svc.Teacher.Open(ctx)
		return teacher, shown, err
	}
	m.Pairs = func(ctx context.Context) ([]schemas.Pair, error) { return svc.Pairs.Current(ctx, e.Style) }
	m.Concurrency = svc.Concurrency
	return m, nil
}

// trainable returns the author's pairs that are not held out.
func (svc *Service) trainable(ctx context.Context, style string) ([]schemas.Pair, error) {
	pairs, err := svc.Pairs.Current(ctx, style)
	return slices.DeleteFunc(Authored(style, pairs), func(p schemas.Pair) bool { return prose.HeldOut(p.Stylized) }), err
}

// examples are the fixed demonstrations of a style, or of its pairs if it has no pool. None is a reference.
func (svc *Service) examples(ctx context.Context, style string, references []string) ([]schemas.Demonstration, error) {
	pairs, err := svc.trainable(ctx, style)
	if err != nil {
		return nil, err
	}
	tested := prose.Each(references, prose.Letters)
	slices.Sort(tested)
	leaks := func(d schemas.Demonstration) bool {
		_, found := slices.BinarySearch(tested, prose.Letters(d.Stylized))
		return found
	}
	pool, _, err := svc.Pools.Pool(ctx, style)
	if pool = slices.Clone(pool); len(pool) == 0 {
		for _, p := range pairs {
			pool = append(pool, schemas.Demonstration{SentenceID: p.SentenceID, Stylized: p.Stylized, Neutral: p.Neutral})
		}
	}
	if pool = slices.DeleteFunc(pool, leaks); len(pool) == 0 && err == nil {
		err = fmt.Errorf("style %s has no demonstrations or pairs to show the teacher, beside the references: ingest or import some", style)
	}
	return invert.Fixed(pool, svc.Demonstrations), err
}
