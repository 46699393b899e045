package inference

import (
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/idiolect/idiolect/internal/model/pytorch"
	"github.com/idiolect/idiolect/internal/testkit"
	"github.com/idiolect/idiolect/internal/testkit/trainertest"
)

// In fp32 the graph must be exact. In int8, the rounding of both weights and activations moves what the model is unsure of.
func TestInferenceAgreesWithTransformers(t *testing.T) {
	t.Parallel()
	premises := []string{"Thou art most welcome here.", "The ship be not sinking.", "Bring me wine.", strings.Repeat("And so on. ", 20)}
	hypotheses := []string{"You are very welcome here.", "The ship is sinking.", "It rained on Tuesday in Leeds.", "Etc."}
	pairs := trainertest.Pairs(12)
	for i, pair := range pairs[1:] {
		premises, hypotheses = append(premises, pair.Stylized, pair.Stylized), append(hypotheses, pair.Neutral, pairs[i].Neutral)
	}
	tiny, exact := filepath.Join(trainertest.TinyBases(t, "bart-nli"), "bart-nli"), t.TempDir()
	check(t, pytorch.Trainer{Python: testkit.Python(t), Dir: t.TempDir()}.Convert(t.Context(), tiny, exact, pytorch.Conversion{Head: "logits", Precision: "fp32"}))
	var wantTiny, wantReal [][]float64
	trainertest.Reference(t,
		trainertest.Call{Name: "infer", Args: map[string]any{"folder": tiny, "premises": premises, "hypotheses": hypotheses}, Answer: &wantTiny},
		trainertest.Call{Name: "infer", Args: map[string]any{"folder": testkit.Model(t, testkit.NLI), "premises": premises, "hypotheses": hypotheses}, Answer: &wantReal})
	gaps := func(model *NLI, want [][]float64) (gaps []float64) {
		entailment, contradiction, err := model.Infer(t.Context(), premises, hypotheses)
		check(t, err)
		for i := range premises {
			gaps = append(gaps, max(math.Abs(entailment[i]-want[i][0]), math.Abs(contradiction[i]-want[i][1])))
		}
		return gaps
	}
	if got := gaps(load(t, LoadNLI, exact), wantTiny); !(slices.Max(got) < 1e-4) {
		t.Errorf("in fp32 the probabilities are off by %.5f", got)
	}

	rounded, mean := load(t, LoadNLI, trainertest.Graph(t, testkit.NLI, "logits")), 0.0
	for i, gap := range gaps(rounded, wantReal) {
		want := wantReal[i]
		if mean += gap / float64(len(premises)); max(want[0], want[1], 1-want[0]-want[1]) > 0.9 && !(gap < 0.08) {
			t.Errorf("%.30q: the model is sure of %v, and int8 is off by %v", premises[i], want, gap)
		}
	}
	if t.Logf("int8 is off by %.3f on average", mean); !(mean < 0.05) {
		t.Fail()
	}
	if !rounded.Common("Bring") || rounded.Common("Tybalt") {
		t.Error("a common word is not told from a name")
	}
}

func TestPerplexityAgreesWithTransformers(t *testing.T) {
	t.Parallel()
	texts := []string{"Thou art most welcome here.", "The ship be not sinking.", "Bring me wine.", strings.Repeat("And so on. ", 20)}
	base := filepath.Join(trainertest.TinyBases(t, "gpt2"), "gpt2")
	// At this rate the tuned model is the base, which is what transformers is given.
	tuned := load(t, LoadLanguageModel, trainertest.Train(t, pytorch.Job{Kind: pytorch.LanguageModel, Base: base, New: trainertest.Pairs(8), LearningRate: 1e-12, Precision: "fp32"}))
	var want []float64
	trainertest.Reference(t, trainertest.Call{Name: "surprise", Args: map[string]any{"folder": base, "texts": texts}, Answer: &want})
	nats, tokens, err := tuned.Surprise(t.Context(), texts)
	check(t, err)
	for i, text := range texts {
		if got := nats[i] / float64(tokens[i]); math.Abs(got-want[i]) > 1e-3 {
			t.Errorf("%.30q: %v nats a token, want %v", text, got, want[i])
		}
	}

	learnt := load(t, LoadLanguageModel, trainertest.Train(t, pytorch.Job{Kind: pytorch.LanguageModel, Base: base, New: trainertest.Pairs(200), LearningRate: 1e-2, Epochs: 4, Precision: "fp32"}))
	if nats, _, err := learnt.Surprise(t.Context(), []string{"Thou hast the red map.", "You have the red map."}); err != nil || nats[0] > nats[1]-2 {
		t.Errorf("tuned on the style, its sentence and a neutral one surprise by %v, %v", nats, err)
	}
}
