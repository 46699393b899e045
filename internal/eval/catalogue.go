package eval

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/idiolect/idiolect/internal/eval/metrics"
	"github.com/idiolect/idiolect/internal/eval/success"
)

// need is something that a metric cannot do without, as the reason to give when it is missing.
type need string

const (
	needReferences    need = "it needs references: give a file with a stylized column"
	needClassifier    need = "it needs the style's classifier, which comes from a job with 100 pairs whose sides differ"
	needInference     need = "it needs an NLI model for the style's language: set gate.nli_model"
	needLanguageModel need = "it needs pairs of the style to tune a language model on"
	needSuccess       need = "it needs 400 pairs of the author's, and a judge of meaning for the style's language: set eval.meaning_model"
)

type metric struct {
	name    string
	measure func(*run, context.Context, *System) (metrics.Measure, error)
	needs   []need
	slow    bool // it fetches or trains a model, so it is left out unless all are asked for
	paid    bool // it asks the teacher, so it must be named
	once    bool // it is about the style's pairs, and not about a system
}

// All asks for every metric that can be had without paying.
const All = "all"

var catalogue = []metric{
	{name: "success", needs: []need{needSuccess}, measure: verdicts(success.Verdict.Succeeds)},
	{name: "meaning_kept", needs: []need{needSuccess}, measure: verdicts(func(v success.Verdict) bool { return v.Meaning })},
	{name: "own_words", needs: []need{needSuccess}, measure: verdicts(func(v success.Verdict) bool { return v.OwnWords })},
	{name: "fluent", needs: []need{needLanguageModel}, slow: true, measure: (*run).fluent},
	{name: "authorlike", needs: []need{needSuccess}, measure: verdicts(func(v success.Verdict) bool { return v.Authorlike })},
	{name: "bleu", needs: []need{needReferences}, measure: plain(func(r *run, outputs []string) metrics.Measure {
		splitting := metrics.SplittingOf(r.References)
		r.report.Signatures["bleu"] = metrics.BLEUSignature(splitting)
		return metrics.BLEU(outputs, r.References, splitting)
	})},
	{name: "chrf", needs: []need{needReferences}, measure: plain(func(r *run, outputs []string) metrics.Measure {
		r.report.Signatures["chrf"] = metrics.ChrFSignature
		return metrics.ChrF(outputs, r.References)
	})},
	{name: "rouge_l", needs: []need{needReferences}, measure: plain(func(r *run, outputs []string) metrics.Measure { return metrics.RougeL(outputs, r.References) })},
	{name: "bertscore", slow: true, measure: (*run).bertScore},
	{name: "nli", needs: []need{needInference}, slow: true, measure: (*run).entailment},
	{name: "self_bleu", measure: plain(func(r *run, outputs []string) metrics.Measure { return metrics.SelfBLEU(outputs, r.Inputs) })},
	{name: "copy_rate", measure: plain(func(r *run, outputs []string) metrics.Measure { return metrics.Copies(outputs, r.Inputs) })},
	{name: "style_accuracy", needs: []need{needClassifier}, measure: (*run).styleAccuracy},
	{name: "style_change", needs: []need{needClassifier}, measure: (*run).styleChange},
	{name: "filter_pass", needs: []need{needClassifier}, measure: (*run).filterPass},
	{name: "perplexity", needs: []need{needLanguageModel}, slow: true, measure: (*run).perplexity},
	{name: "joint", needs: []need{needReferences, needClassifier}, measure: (*run).joint},
	{name: "geometric_mean", needs: []need{needClassifier, needLanguageModel}, slow: true, measure: (*run).geometricMean},
	{name: "judge", slow: true, paid: true, measure: (*run).judge},
	{name: "judge_inverse", slow: true, paid: true, once: true, measure: (*run).judgeInverse},
}

func plain(measure func(*run, []string) metrics.Measure) func(*run, context.Context, *System) (metrics.Measure, error) {
	return func(r *run, _ context.Context, s *System) (metrics.Measure, error) { return measure(r, s.Outputs), nil }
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
	lacks := map[need]bool{
		needReferences: task.References == nil, needClassifier: models.Classifier.ID == "",
		needInference: models.Inference == nil, needLanguageModel: models.LanguageModel == nil, needSuccess: models.SuccessJudges == nil,
	}
	skipped = map[string]string{}
	for _, m := range catalogue {
		named := slices.Contains(task.Metrics, m.name)
		wanted := named || len(task.Metrics) == 0 && !m.slow || slices.Contains(task.Metrics, All) && !m.paid
		switch lacking := slices.IndexFunc(m.needs, func(n need) bool { return lacks[n] }); {
		case !wanted:
		case lacking < 0:
			chosen = append(chosen, m)
		case named:
			return nil, nil, fmt.Errorf("cannot score %s: %s", m.name, m.needs[lacking])
		default:
			skipped[m.name] = string(m.needs[lacking])
		}
	}
	return chosen, skipped, CheckNames(task.Metrics)
}
