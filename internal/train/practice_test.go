package train

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/idiolect/idiolect/internal/config"
	"github.com/idiolect/idiolect/internal/eval/success"
	"github.com/idiolect/idiolect/internal/model/onnx"
	"github.com/idiolect/idiolect/internal/model/pytorch"
	"github.com/idiolect/idiolect/internal/testkit"
	"github.com/idiolect/idiolect/internal/testkit/trainertest"
	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/internal/train/coach"
	"github.com/idiolect/idiolect/schemas"
)

// lenient stands in for the judges of meaning and fluency.
type lenient struct{}

func (lenient) Infer(_ context.Context, premises, _ []string) (entailment, contradiction []float64, _ error) {
	return slices.Repeat([]float64{1}, len(premises)), make([]float64, len(premises)), nil
}

func (lenient) Surprise(_ context.Context, texts []string) ([]float64, []int, error) {
	return make([]float64, len(texts)), make([]int, len(texts)), nil
}

// Two of each three pairs are copies, so the likeliest rewrite is a copy, and the one in the style is among the tries.
func TestPracticeMakesTheBestTryTheLikeliest(t *testing.T) {
	var pairs []pytorch.Pair
	var authored []schemas.Pair
	var sentences []string
	for _, p := range trainertest.Pairs(400) {
		if strings.HasPrefix(p.Neutral, "You have") {
			copied := pytorch.Pair{Neutral: p.Neutral, Stylized: p.Neutral}
			pairs, sentences = append(pairs, p, copied, copied), append(sentences, p.Neutral)
			authored = append(authored, schemas.Pair{Neutral: p.Neutral, Stylized: p.Stylized})
		}
	}
	testkit.Check(t, onnx.Init(testkit.Runtime(t)))
	python, dir := pytorch.Trainer{Python: testkit.Python(t), Dir: t.TempDir()}, t.TempDir()
	// With "Thou" as one token, both targets are as long, and share batches. Apart, clipping the gradients would undo the stress on it.
	words := append([]pytorch.Pair{{Neutral: "Thou"}, {Neutral: "Thou"}}, pairs...)
	run := pytorch.Job{
		Kind: pytorch.Generator, Base: trainertest.SmallBase(t, words), New: pairs, Device: "cpu", Epochs: 25, LearningRate: 5e-3,
		WorkDir: filepath.Join(dir, "state"), OutDir: filepath.Join(dir, "out"),
	}
	_, err := fit(t.Context(), python, run, func(pytorch.Progress) {})
	testkit.Check(t, err)
	styled := func(dir string) (n int) {
		generator, err := onnx.LoadGenerator(dir)
		testkit.Check(t, err)
		defer func() { testkit.Check(t, generator.Close()) }()
		outputs, _, err := generator.Restyle(t.Context(), sentences, onnx.Search{})
		testkit.Check(t, err)
		for i, output := range outputs {
			if prose.Same(output, authored[i].Stylized) {
				n++
			}
		}
		return n
	}
	pupils := []pupil{{sentences: sentences, Coach: coach.Coach{
		Author: success.NewAuthor(authored), Precedents: coach.NewPrecedents(authored), Chances: coach.NewChances(authored), Fluency: lenient{}, Meaning: lenient{},
		Classify: func(_ context.Context, texts []string) (scores []float64, _ error) { // a stand-in
			for _, text := range texts {
				scores = append(scores, 0.1+0.8*float64(min(1, strings.Count(text, "Thou"))))
			}
			return scores, nil
		},
	}}}
	practise := func(wanted int) (dir string, begun []string) {
		dir, rounds, err := Runner{Config: config.Config{TrainPractice: wanted}}.practise(t.Context(), python, run, pupils, func(p pytorch.Progress) {
			if strings.HasPrefix(p.Message, "practising") {
				begun = append(begun, p.Message)
			}
		})
		if err != nil || rounds != wanted {
			t.Fatalf("%d rounds of %d: %v", rounds, wanted, err)
		}
		return dir, begun
	}
	first, _ := practise(1)
	second, begun := practise(2) // as after an interruption
	if _, err := os.Stat(first); err == nil || len(begun) != 1 {
		t.Errorf("the first round's folder gives %v, and going on took %q", err, begun)
	}
	if before, after := styled(run.OutDir), styled(second); before > len(sentences)/4 || after < len(sentences)*3/4 {
		t.Errorf("of %d rewrites, %d were in the style and now %d are", len(sentences), before, after)
	}
}
