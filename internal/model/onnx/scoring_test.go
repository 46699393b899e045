package onnx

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

func TestInferenceAndPerplexityAgreeWithTransformers(t *testing.T) {
	t.Parallel()
	const nli = testkit.NLI
	premises := []string{"Thou art most welcome here.", "The ship be not sinking.", "Bring me wine.", strings.Repeat("And so on. ", 20)}
	hypotheses := []string{"You are very welcome here.", "The ship is sinking.", "It rained on Tuesday in Leeds.", "Etc."}
	base := filepath.Join(trainertest.TinyBases(t, "gpt2"), "gpt2")
	// At this rate the tuned model is the base, which is what transformers is given.
	tuned := load(t, LoadLanguageModel, train(t, pytorch.Job{Kind: pytorch.LanguageModel, Base: base, New: trainertest.Pairs(8), LearningRate: 1e-12, Precision: "fp32"}))
	var wantInferred [][]float64
	var wantNats []float64
	reference(t,
		call{"infer", map[string]any{"folder": testkit.Model(t, nli), "premises": premises, "hypotheses": hypotheses}, &wantInferred},
		call{"surprise", map[string]any{"folder": base, "texts": premises}, &wantNats})

	inference := load(t, LoadInference, trainertest.Graph(t, nli, "logits"))
	entailment, contradiction, err := inference.Infer(t.Context(), premises, hypotheses)
	check(t, err)
	nats, tokens, err := tuned.Surprise(t.Context(), premises)
	check(t, err)
	for i, premise := range premises {
		// int8 moves a logit by up to about 1, which counts for most where the model is undecided.
		near := func(got, want float64) bool { return math.Abs(got-want) < 0.02+1.25*want*(1-want) }
		if !near(contradiction[i], wantInferred[i][0]) || !near(entailment[i], wantInferred[i][1]) {
			t.Errorf("%.30q: contradiction %v and entailment %v, want %v", premise, contradiction[i], entailment[i], wantInferred[i])
		}
		if got := nats[i] / float64(tokens[i]); math.Abs(got-wantNats[i]) > 1e-3 {
			t.Errorf("%.30q: %v nats a token, want %v", premise, got, wantNats[i])
		}
	}
	if !inference.Common("Bring") || inference.Common("Tybalt") {
		t.Error("a common word is not told from a name")
	}

	learnt := load(t, LoadLanguageModel, train(t, pytorch.Job{Kind: pytorch.LanguageModel, Base: base, New: trainertest.Pairs(200), LearningRate: 1e-2, Epochs: 4, Precision: "fp32"}))
	if nats, _, err := learnt.Surprise(t.Context(), []string{"Thou hast the red map.", "You have the red map."}); err != nil || nats[0] > nats[1]-2 {
		t.Errorf("tuned on the style, its sentence and a neutral one surprise by %v, %v", nats, err)
	}
}

// The base stands in for bart-base-chinese, whose tokenizer is a bare vocab.txt of BERT's kind.
func TestABARTWithWordPiecesWritesChinese(t *testing.T) {
	t.Parallel()
	pairs := trainertest.ChinesePairs(40)
	g := load(t, LoadGenerator, train(t, pytorch.Job{
		Kind: pytorch.Generator, Base: filepath.Join(trainertest.TinyBases(t, "bart-chinese"), "bart-chinese"), New: pairs, Epochs: 60, LearningRate: 1e-2,
	}))
	outputs, skipped, err := g.Restyle(t.Context(), []string{pairs[0].Neutral}, Search{})
	check(t, err)
	if !slices.ContainsFunc(pairs, func(p pytorch.Pair) bool { return p.Stylized == outputs[0] }) || skipped[0] != 0 {
		t.Errorf("%q became %q", pairs[0].Neutral, outputs[0])
	}
}
