package eval

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/idiolect/idiolect/internal/eval/metrics"
	"github.com/idiolect/idiolect/internal/eval/success"
)

// need is something that a metric cannot do without.
type need struct {
	// gather, if set, has a model give the systems what the metric reads, unless they have it.
	gather  func(*run, context.Context, []*System) error
	missing string // the reason to give then
}

var (
	needReferences    = &need{nil, "it needs references: give a file with a stylized column"}
	needClassifier    = &need{(*run).classify, "it needs the style's classifier, which comes from a job with 100 pairs whose sides differ"}
	needInference     = &need{nil, "it needs an NLI model for the style's language: set gate.nli_model"}
	needLanguageModel = &need{(*run).surprise, "it needs pairs of the style to tune a language model on"}
	needSuccess       = &need{(*run).examine, "it needs 400 pairs of the author's, and a judge of meaning for the style's language: set eval.meaning_model"}
)

type metric struct {
	name    string
	measure measure
	needs   []*need
	slow    bool // it fetches or trains a model, so it is left out unless all are asked for
	paid    bool // it asks the teacher, so it must be named
	once    bool // it is about the style's pairs, and not about a system
}

type measure func(*run, context.Context, *System) (metrics.Measure, error)

// All asks for every metric that can be had without paying.
const All = "all"

// mostStrain is the nats by which a fluent rewrite may be less likely than its input.
const mostStrain = 10

var catalogue = []metric{
	{name: "success", needs: []*need{needSuccess}, measure: verdicts(success.Verdict.Succeeds)},
	{name: "meaning_kept", needs: []*need{needSuccess}, measure: verdicts(func(v success.Verdict) bool { return v.Meaning })},
	{name: "own_words", needs: []*need{needSuccess}, measure: verdicts(func(v success.Verdict) bool { return v.OwnWords })},
	{name: "fluent", needs: []*need{needLanguageModel}, slow: true, measure: plain(func(r *run, s *System) metrics.Measure {
		return metrics.AtLeast(metrics.Differences(r.report.Baselines[Copy].nats, s.nats), -mostStrain)
	})},
	{name: "authorlike", needs: []*need{needSuccess}, measure: verdicts(func(v success.Verdict) bool { return v.Authorlike })},
	{name: "bleu", needs: []*need{needReferences}, measure: plain(func(r *run, s *System) metrics.Measure {
		splitting := metrics.SplittingOf(r.References)
		r.report.Signatures["bleu"] = metrics.BLEUSignature(splitting)
		return metrics.BLEU(s.Outputs, r.References, splitting)
	})},
	{name: "chrf", needs: []*need{needReferences}, measure: plain(func(r *run, s *System) metrics.Measure {
		r.report.Signatures["chrf"] = metrics.ChrFSignature
		return metrics.ChrF(s.Outputs, r.References)
	})},
	{name: "rouge_l", needs: []*need{needReferences}, measure: plain(func(r *run, s *System) metrics.Measure { return metrics.RougeL(s.Outputs, r.References) })},
	{name: "bertscore", slow: true, measure: (*run).bertScore},
	{name: "nli", needs: []*need{needInference}, slow: true, measure: (*run).entailment},
	{name: "self_bleu", measure: plain(func(r *run, s *System) metrics.Measure { return metrics.SelfBLEU(s.Outputs, r.Inputs) })},
	{name: "copy_rate", measure: plain(func(r *run, s *System) metrics.Measure { return metrics.Copies(s.Outputs, r.Inputs) })},
	{name: "style_accuracy", needs: []*need{needClassifier}, measure: plain(func(_ *run, s *System) metrics.Measure { return metrics.AtLeast(s.Styled, 0.5) })},
	{name: "style_change", needs: []*need{needClassifier}, measure: plain(func(r *run, s *System) metrics.Measure {
		return metrics.Mean(metrics.Differences(s.Styled, r.report.Baselines[Copy].Styled))
	})},
	{name: "filter_pass", needs: []*need{needClassifier}, measure: plain(func(r *run, s *System) metrics.Measure {
		return metrics.AtLeast(s.Styled, r.models.Classifier.Threshold)
	})},
	{name: "perplexity", needs: []*need{needLanguageModel}, slow: true, measure: plain(func(_ *run, s *System) metrics.Measure {
		return metrics.Perplexity(s.nats, s.tokens)
	})},
	{name: "joint", needs: []*need{needReferences, needClassifier}, measure: plain(func(r *run, s *System) metrics.Measure {
		return metrics.Joint(r.Inputs, s.Outputs, r.References, s.Styled)
	})},
	{name: "geometric_mean", needs: []*need{needClassifier, needLanguageModel}, slow: true, measure: plain(func(r *run, s *System) metrics.Measure {
		return metrics.GeometricMean(r.Inputs, s.Outputs, s.Styled, metrics.Perplexity(s.nats, s.tokens))
	})},
	{name: "judge", slow: true, paid: true, measure: (*run).judge},
	{name: "judge_inverse", slow: true, paid: true, once: true, measure: (*run).judgeInverse},
}

// plain is for a metric that asks no model itself.
func plain(of func(*run, *System) metrics.Measure) measure {
	return func(r *run, _ context.Context, s *System) (metrics.Measure, error) { return of(r, s), nil }
}

// verdicts makes a metric of the share of a system's verdicts that something holds for.
func verdicts(holds func(success.Verdict) bool) measure {
	return plain(func(_ *run, s *System) metrics.Measure { return s.finding.Share(holds) })
}

// Names lists the metrics.
func Names() (names []string) {
	for _, m := range catalogue {
		names = append(names, m.name)
	}
	return names
}

// CheckNames reports a name that is no metric's.
func CheckNames(names []string) error {
	for _, name := range names {
		if name != All && !slices.Contains(Names(), name) {
			return fmt.Errorf("there is no metric %q: choose from %s, or %s", name, strings.Join(Names(), ", "), All)
		}
	}
	return nil
}

func choose(task Task, models Models) (chosen []metric, skipped map[string]string, _ error) {
	lacks := map[*need]bool{
		needReferences: task.References == nil, needClassifier: models.Classifier.ID == "",
		needInference: models.Inference == nil, needLanguageModel: models.LanguageModel == nil, needSuccess: models.SuccessJudges == nil,
	}
	skipped = map[string]string{}
	for _, m := range catalogue {
		named := slices.Contains(task.Metrics, m.name)
		wanted := named || len(task.Metrics) == 0 && !m.slow || slices.Contains(task.Metrics, All) && !m.paid
		switch lacking := slices.IndexFunc(m.needs, func(n *need) bool { return lacks[n] }); {
		case !wanted:
		case lacking < 0:
			chosen = append(chosen, m)
		case named:
			return nil, nil, fmt.Errorf("cannot score %s: %s", m.name, m.needs[lacking].missing)
		default:
			skipped[m.name] = m.needs[lacking].missing
		}
	}
	return chosen, skipped, CheckNames(task.Metrics)
}
