package restyle

import (
	"errors"
	"math"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/idiolect/idiolect/internal/inference"
	"github.com/idiolect/idiolect/internal/model/pytorch"
	"github.com/idiolect/idiolect/internal/testkit"
	"github.com/idiolect/idiolect/internal/testkit/trainertest"
)

// converted lends the base in a folder.
func converted(t *testing.T, weights string) Engines {
	return Bases(func(sum string) (*inference.Base, func() error, error) {
		dir := t.TempDir()
		if err := inference.ConvertBase(t.Context(), weights, sum, dir); err != nil {
			return nil, nil, err
		}
		base, err := inference.LoadBase(dir)
		return base, base.Close, err
	}).Engine
}

// step is some tokens, and what the engine finds likeliest after them.
type step struct {
	Seen     []int64   `json:"seen"`
	Tokens   []int64   `json:"tokens"`
	logProbs []float32 // of those
}

func TestAdapter(t *testing.T) {
	t.Parallel()
	pairs, names := trainertest.Pairs(200), []string{"llama", "qwen2", "qwen3"}
	bases := trainertest.SmallCausalBases(t, pairs, names...)
	dirs, generators := map[string]string{}, map[string]*Generator{}
	steps, exact := map[string][]step{}, map[string]*[][]float64{}
	var calls []trainertest.Call
	for _, name := range names {
		base := filepath.Join(bases, name)
		dirs[name] = trainertest.Train(t, pytorch.Job{Kind: pytorch.Generator, Base: base, New: pairs, Epochs: 20, LearningRate: 0.005})
		generators[name], exact[name] = load(t, dirs[name], converted(t, base)), new([][]float64)
		a := generators[name].student.(adapter)
		_, err := a.model.Generate(t.Context(), adapterSources(a), inference.Decoding{Beams: 3, Bias: func(source, output, tokens []int64, scores []float32) {
			steps[name] = append(steps[name], step{slices.Concat(source, output), slices.Clone(tokens), slices.Clone(scores)})
		}})
		check(t, err)
		calls = append(calls, trainertest.Call{Name: "adapted", Args: map[string]any{"base": base, "folder": dirs[name], "steps": steps[name]}, Answer: exact[name]})
	}
	var losses, gradients [2]float64
	trainertest.Reference(t, append(calls,
		trainertest.Call{Name: "packed", Args: map[string]any{"base": filepath.Join(bases, "llama")}, Answer: &losses},
		trainertest.Call{Name: "widened", Args: map[string]any{"base": filepath.Join(bases, "qwen2")}, Answer: &gradients})...)

	for _, name := range names {
		t.Run(name+" gives the probabilities that peft does, on every beam", func(t *testing.T) {
			var distance float64
			for i, s := range steps[name] {
				for j, logProb := range s.logProbs {
					distance += math.Abs(math.Exp(float64(logProb))-math.Exp((*exact[name])[i][j])) / 2 / float64(len(steps[name]))
				}
			}
			if t.Logf("mean distance %.4f over %d steps", distance, len(steps[name])); !(distance < 0.03) || len(steps[name]) < 50 {
				t.Fail()
			}
		})
	}
	t.Run("merged as GGUF, each gives Ollama our prompt and the text of greedy decoding", func(t *testing.T) {
		ollama := testkit.StartOllama(t)
		for _, name := range names {
			out, a := t.TempDir(), generators[name].student.(adapter)
			check(t, pytorch.Trainer{Python: testkit.Python(t), Dir: t.TempDir()}.Merge(t.Context(), filepath.Join(bases, name), dirs[name], "bard", out))
			ollama.Create(name, out)
			for _, pair := range pairs[:5] {
				source := a.source("", pair.Neutral)
				greedy, err := a.model.Generate(t.Context(), [][]int64{source}, inference.Decoding{})
				check(t, err)
				if got, read := ollama.Chat(name, pair.Neutral); got != a.tokenizer.Decode(greedy[0][0].Tokens) || read != len(source) {
					t.Errorf("%s reads %d tokens for %d, and writes %q for %q", name, read, len(source), got, a.text(greedy[0][0]))
				}
			}
		}
	})
	t.Run("a packed batch has the loss of its examples apart", func(t *testing.T) {
		if !(math.Abs(losses[0]-losses[1]) < 1e-4) {
			t.Error(losses)
		}
	})
	t.Run("a base that stays in bf16 gives the gradients of one in fp32", func(t *testing.T) {
		if difference, size := gradients[0], gradients[1]; !(difference < size/1000) {
			t.Errorf("they differ by %g, of %g", difference, size)
		}
	})

	g := generators["llama"]
	t.Run("a sentence's scores do not depend on its batch", func(t *testing.T) {
		a := g.student.(adapter)
		for _, how := range []inference.Decoding{{}, {Beams: 2}, {Beams: 4}, {Sampling: &inference.Sampling{TopK: 20, Temperature: 2}}} {
			together, err := a.model.Generate(t.Context(), slices.Repeat(adapterSources(a), 15), how)
			check(t, err)
			for i, source := range adapterSources(a) {
				alone, err := a.model.Generate(t.Context(), [][]int64{source}, how)
				if check(t, err); !reflect.DeepEqual(alone[0], together[i]) || !reflect.DeepEqual(alone[0], together[70+i]) {
					t.Errorf("%q with %+v: %v alone, and %v in a batch", plainTexts[i], how, alone[0], together[i])
				}
			}
		}
	})
	t.Run("a sentence runs ahead where it repeats its source", func(t *testing.T) {
		a := g.student.(adapter)
		var lengths []int // without guesses, the two would take turns, and these would never fall
		_, err := a.model.Generate(t.Context(), [][]int64{a.source("", pairs[0].Neutral), a.source("", pairs[4].Neutral)}, inference.Decoding{
			Bias: func(_, output, _ []int64, _ []float32) { lengths = append(lengths, len(output)) },
		})
		if check(t, err); slices.IsSorted(lengths) {
			t.Error(lengths)
		}
	})
	t.Run("writes what it was taught", func(t *testing.T) {
		got := restyle(t, g, Options{}, "", " You have the old horse.  Where is your old letter?\n", "42 😀")
		if want := []string{"", " Thou hast the old horse.  Where is thy old letter, I pray?\n", "42 😀"}; !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
	t.Run("a rewrite must come nearer to the author, or reorder and beat the copy", func(t *testing.T) {
		a, source := g.student.(adapter), "You have the old horse."
		var candidates []Candidate
		for _, text := range []string{"The old horse you have.", "You have the horse.", "You have the old horse!", "The horse old you have.", "", "Thou hast the old horse."} {
			candidates = append(candidates, Candidate{Text: text})
		}
		want := []Candidate{candidates[0], candidates[5]}
		if got := a.withoutIdle(source, candidates, a.Odds[""]); !slices.Equal(got, want) {
			t.Errorf("got %v", got)
		}
	})
	t.Run("a rewrite that it doubts is withheld", func(t *testing.T) {
		written := func(guarded bool) (n int) {
			candidates, err := g.student.Propose(t.Context(), []string{"You have the old horse."}, Search{Beams: 16, Guarded: guarded})
			if check(t, err); candidates[0][0].Text != "Thou hast the old horse." {
				t.Errorf("its best is %v", candidates[0][0])
			}
			return len(slices.DeleteFunc(candidates[0], func(c Candidate) bool { return c.Text == "" }))
		}
		if sure, all := written(true), written(false); sure > all/2 {
			t.Errorf("%d of %d are left", sure, all)
		}
	})
	t.Run("tokens that are taken back leave no trace", func(t *testing.T) { testRetreat(t, g.student.(adapter)) })
	t.Run("detours find each change by itself, and both together", func(t *testing.T) { testDetours(t, g) })
	t.Run("continues from its parent", func(t *testing.T) {
		base := filepath.Join(bases, "llama")
		child := trainertest.Train(t, pytorch.Job{Kind: pytorch.Generator, Base: base, Parent: dirs["llama"], New: pairs[4:5], LearningRate: 1e-5})
		if got := restyle(t, load(t, child, converted(t, base)), Options{}, pairs[0].Neutral)[0]; got != pairs[0].Stylized {
			t.Errorf("got %q", got)
		}
	})
	t.Run("adapters that share steps write as they do alone", func(t *testing.T) { testSharing(t, filepath.Join(bases, "llama"), dirs["llama"]) })
	t.Run("on a stand-in for vLLM, it writes the same", func(t *testing.T) { testRemote(t, g, dirs["llama"]) })
	t.Run("run by PyTorch, as on a GPU, it writes the same", func(t *testing.T) {
		trainer := pytorch.Trainer{Python: testkit.Python(t), Dir: t.TempDir()}
		if _, err := trainer.Start(t.Context(), "abacus", filepath.Join(bases, "llama"), dirs["llama"]); err == nil || !strings.Contains(err.Error(), "train.device") {
			t.Errorf("an unknown device gives %v", err)
		}
		running, err := trainer.Start(t.Context(), "cpu", filepath.Join(bases, "llama"), dirs["llama"])
		check(t, err)
		other := load(t, dirs["llama"], func(_ string, m inference.Manifest) (Engine, func() error, error) {
			return inference.Stepping(m, running.Next), running.Close, nil
		})
		texts, want := []string{pairs[0].Neutral, pairs[2].Neutral}, []string{pairs[0].Stylized, pairs[2].Stylized}
		for _, o := range []Options{{}, {Beams: 4}} {
			if got := restyle(t, other, o, texts...); !slices.Equal(got, want) {
				t.Errorf("with %d beams it writes %q", o.Beams, got)
			}
		}
		check(t, running.Close())
		if _, err := other.Restyle(t.Context(), texts, Options{}); err == nil {
			t.Error("it answers once it has ended")
		}
	})
	t.Run("is safe for concurrent use", func(t *testing.T) { testConcurrency(t, g) })
	t.Run("keeps foreign text", func(t *testing.T) { testForeignText(t, g) })
	t.Run("refuses another base", func(t *testing.T) {
		if _, err := Load(dirs["llama"], converted(t, filepath.Join(bases, "qwen2"))); !errors.Is(err, inference.ErrOtherBase) {
			t.Error(err)
		}
	})
}

func adapterSources(a adapter) (sources [][]int64) {
	for _, text := range plainTexts {
		sources = append(sources, a.source("", text))
	}
	return sources
}
