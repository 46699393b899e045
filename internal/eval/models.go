package eval

import (
	"context"

	"github.com/idiolect/idiolect/internal/eval/metrics"
	"github.com/idiolect/idiolect/internal/eval/success"
	"github.com/idiolect/idiolect/internal/inference"
	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/schemas"
)

// Models are what the learned metrics need. A function opens its model and names it; one that is nil has none to open.
type Models struct {
	Classifier    schemas.Checkpoint // zero if there is none
	Classify      func(ctx context.Context, texts []string) ([]float64, error)
	TokenEncoder  func(context.Context) (*inference.Embedder, string, error)
	Inference     func(context.Context) (*inference.NLI, string, error)
	LanguageModel func(context.Context) (*inference.LanguageModel, string, error)
	SuccessJudges func(context.Context) (success.Judges, string, error)

	Teacher     func(context.Context) (Teacher, []schemas.Demonstration, error)
	Pairs       func(context.Context) ([]schemas.Pair, error)
	Concurrency int
}

func (r *run) classify(ctx context.Context, systems []*System) (err error) {
	r.report.Signatures["classifier"] = r.models.Classifier.ID
	for _, s := range systems {
		if err == nil && s.Styled == nil {
			s.Styled, err = r.models.Classify(ctx, prose.Each(s.Outputs, prose.Plain))
		}
	}
	return err
}

func (r *run) surprise(ctx context.Context, systems []*System) error {
	if systems[0].nats != nil {
		return nil
	}
	model, signature, err := r.models.LanguageModel(ctx)
	r.report.Signatures["perplexity"] = signature
	for _, s := range systems {
		if err == nil {
			s.nats, s.tokens, err = model.Surprise(ctx, prose.Each(s.Outputs, prose.Tidy))
		}
	}
	return err
}

func (r *run) examine(ctx context.Context, systems []*System) error {
	if systems[0].finding.Verdicts != nil {
		return nil
	}
	judges, signature, err := r.models.SuccessJudges(ctx)
	r.report.Signatures["success"] = signature
	for _, s := range systems {
		if err == nil {
			s.finding, err = judges.Judge(ctx, r.Inputs, s.Outputs)
			s.Overused = s.finding.Overused
		}
	}
	return err
}

// bertScore is against the references if there are any, and otherwise, as in the ITDA paper, against the inputs.
func (r *run) bertScore(ctx context.Context, s *System) (metrics.Measure, error) {
	against, name := r.References, "references"
	if against == nil {
		against, name = r.Inputs, "inputs"
	}
	if r.encoder == nil {
		encoder, signature, err := r.models.TokenEncoder(ctx)
		if err != nil {
			return metrics.Measure{}, err
		}
		r.encoder, r.report.Signatures["bertscore"] = encoder, signature+"|against:"+name
	}
	scores, err := metrics.WordVectors(r.encoder.EmbedTokens).Compare(ctx, prose.Each(s.Outputs, prose.Tidy), prose.Each(against, prose.Tidy), metrics.BERTScore)
	return metrics.Mean(scores), err
}

func (r *run) entailment(ctx context.Context, s *System) (metrics.Measure, error) {
	model, name, err := r.models.Inference(ctx) // which the library keeps open
	if err != nil {
		return metrics.Measure{}, err
	}
	r.report.Signatures["nli"] = name
	entailment, _, err := model.Infer(ctx, prose.Each(r.Inputs, prose.Tidy), prose.Each(s.Outputs, prose.Tidy))
	return metrics.Mean(entailment), err
}
