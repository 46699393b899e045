package eval

import (
	"context"
	"slices"

	"github.com/idiolect/idiolect/internal/eval/metrics"
	"github.com/idiolect/idiolect/internal/eval/success"
	"github.com/idiolect/idiolect/internal/meaning"
	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/schemas"
)

// Models are what the learned metrics need. A function opens its model and names it; one that is nil has none to open.
type Models struct {
	Classifier    schemas.Checkpoint // zero if there is none
	Classify      func(ctx context.Context, texts []string) ([]float64, error)
	TokenEncoder  func(context.Context) (TokenEncoder, string, error)
	Inference     func(context.Context) (Inference, string, error)
	LanguageModel func(context.Context) (LanguageModel, string, error)
	SuccessJudges func(context.Context) (success.Judges, string, error)

	Teacher     func(context.Context) (Teacher, []schemas.Demonstration, error)
	Pairs       func(context.Context) ([]schemas.Pair, error)
	Concurrency int
}

// TokenEncoder gives a unit vector for each token of each text.
type TokenEncoder interface {
	EmbedTokens(ctx context.Context, texts []string) ([][][]float32, error)
}

// Inference reads meaning.
type Inference = meaning.NLI

// LanguageModel gives each text's negative log probability, and its number of tokens.
type LanguageModel interface {
	Surprise(ctx context.Context, texts []string) (nats []float64, tokens []int, err error)
}

// mostStrain is the nats by which a fluent rewrite may be less likely than its input.
const mostStrain = 10

type opened struct {
	encoder       TokenEncoder
	inference     Inference
	languageModel LanguageModel
	successJudges success.Judges
}

// open calls a function of Models once, and records the model's name as a metric's signature.
func open[M comparable](ctx context.Context, r *run, metric string, into *M, model func(context.Context) (M, string, error)) (err error) {
	if *into == *new(M) {
		*into, r.report.Signatures[metric], err = model(ctx)
	}
	return err
}

func (r *run) styled(ctx context.Context, s *System) (_ []float64, err error) {
	if s.Styled == nil {
		r.report.Signatures["classifier"] = r.models.Classifier.ID
		s.Styled, err = r.models.Classify(ctx, prose.Each(s.Outputs, prose.Plain))
	}
	return s.Styled, err
}

func (r *run) styleAccuracy(ctx context.Context, s *System) (metrics.Measure, error) {
	scores, err := r.styled(ctx, s)
	return metrics.AtLeast(scores, 0.5), err
}

func (r *run) filterPass(ctx context.Context, s *System) (metrics.Measure, error) {
	scores, err := r.styled(ctx, s)
	return metrics.AtLeast(scores, r.models.Classifier.Threshold), err
}

func (r *run) styleChange(ctx context.Context, s *System) (metrics.Measure, error) {
	before, err := r.styled(ctx, r.report.Baselines[Copy])
	if err != nil {
		return metrics.Measure{}, err
	}
	after, err := r.styled(ctx, s)
	changes := slices.Clone(after)
	for i := range changes {
		changes[i] -= before[i]
	}
	return metrics.Mean(changes), err
}

func (r *run) joint(ctx context.Context, s *System) (metrics.Measure, error) {
	scores, err := r.styled(ctx, s)
	return metrics.Joint(r.Inputs, s.Outputs, r.References, scores), err
}

// bertScore is against the references if there are any, and otherwise, as in the ITDA paper, against the inputs.
func (r *run) bertScore(ctx context.Context, s *System) (metrics.Measure, error) {
	against, name := r.References, "references"
	if against == nil {
		against, name = r.Inputs, "inputs"
	}
	first := r.opened.encoder == nil
	if err := open(ctx, r, "bertscore", &r.opened.encoder, r.models.TokenEncoder); err != nil {
		return metrics.Measure{}, err
	}
	if first {
		r.report.Signatures["bertscore"] += "|against:" + name
	}
	const chunk = 256 // bounds the token vectors that are held
	var scores []float64
	for from := 0; from < len(against); from += chunk {
		to := min(from+chunk, len(against))
		vectors, err := r.opened.encoder.EmbedTokens(ctx, prose.Each(slices.Concat(s.Outputs[from:to], against[from:to]), prose.Tidy))
		if err != nil {
			return metrics.Measure{}, err
		}
		for i := range to - from {
			scores = append(scores, metrics.BERTScore(vectors[i], vectors[to-from+i]))
		}
	}
	return metrics.Mean(scores), nil
}

func (r *run) entailment(ctx context.Context, s *System) (metrics.Measure, error) {
	if err := open(ctx, r, "nli", &r.opened.inference, r.models.Inference); err != nil {
		return metrics.Measure{}, err
	}
	entailment, _, err := r.opened.inference.Infer(ctx, prose.Each(r.Inputs, prose.Tidy), prose.Each(s.Outputs, prose.Tidy))
	return metrics.Mean(entailment), err
}

// surprise fills in a system's nats and tokens.
func (r *run) surprise(ctx context.Context, s *System) error {
	err := open(ctx, r, "perplexity", &r.opened.languageModel, r.models.LanguageModel)
	if err == nil && s.nats == nil {
		s.nats, s.tokens, err = r.opened.languageModel.Surprise(ctx, prose.Each(s.Outputs, prose.Tidy))
	}
	return err
}

func (r *run) perplexity(ctx context.Context, s *System) (metrics.Measure, error) {
	if err := r.surprise(ctx, s); err != nil {
		return metrics.Measure{}, err
	}
	return metrics.Perplexity(s.nats, s.tokens), nil
}

func (r *run) fluent(ctx context.Context, s *System) (metrics.Measure, error) {
	copied := r.report.Baselines[Copy]
	for _, each := range []*System{copied, s} {
		if err := r.surprise(ctx, each); err != nil {
			return metrics.Measure{}, err
		}
	}
	gains := slices.Clone(copied.nats)
	for i := range gains {
		gains[i] -= s.nats[i]
	}
	return metrics.AtLeast(gains, -mostStrain), nil
}

func (r *run) geometricMean(ctx context.Context, s *System) (metrics.Measure, error) {
	scores, err := r.styled(ctx, s)
	if err != nil {
		return metrics.Measure{}, err
	}
	perplexity, err := r.perplexity(ctx, s)
	return metrics.GeometricMean(r.Inputs, s.Outputs, scores, perplexity), err
}
