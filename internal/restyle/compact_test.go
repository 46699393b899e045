package restyle

import (
	"context"
	"errors"
	"math"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/idiolect/idiolect/internal/inference"
	"github.com/idiolect/idiolect/internal/model/pytorch"
	"github.com/idiolect/idiolect/internal/testkit"
	"github.com/idiolect/idiolect/internal/testkit/trainertest"
	"github.com/idiolect/idiolect/internal/text/spans"
)

var plainTexts = []string{
	"You have the heavy map.",
	"Go.",
	"Please bring me the blue umbrella from the hall before the guests arrive tonight.",
	"Where is your brother?",
	"I think you are hiding my new boat.",
}

// awkwardTexts have, between bars, parts that must come through exactly.
var awkwardTexts = []string{
	"I think |Zoë| and |Łukasz| are hiding my ring.",
	"You have the |{colour}| horse |👩‍👩‍👧|",
	"Where is your |你好世界| book?",
	"He has lost his |</s>| and |<extra_id_0>| and |<pad>| again.",
	"You have the X1 of |Rene\u0301e|.",
	"You have the old key.|\r\n\r\n  |Where is your lamp?|\n|",
	"You have the |\xff\x00| cup.",
}

func TestCompact(t *testing.T) {
	t.Parallel()
	tiny := trainertest.TinyBases(t, "t5", "mt5", "bart")
	job := func(base string, pairs, epochs int, rate float64) pytorch.Job {
		return pytorch.Job{
			Kind: pytorch.Generator, Base: base, Precision: "fp32",
			New: trainertest.Pairs(pairs), Epochs: epochs, BatchSize: 5, LearningRate: rate,
		}
	}
	// The tiny models know only their templates, so on any other text they misbehave.
	dirs := map[string]string{
		"t5-small":  trainertest.Train(t, job(testkit.Model(t, "google-t5/t5-small"), 50, 3, 0.006)),
		"tiny T5":   trainertest.Train(t, job(filepath.Join(tiny, "t5"), 50, 6, 0.05)),
		"tiny mT5":  trainertest.Train(t, job(filepath.Join(tiny, "mt5"), 50, 2, 0.05)),
		"tiny BART": trainertest.Train(t, job(filepath.Join(tiny, "bart"), 50, 6, 0.02)),
	}

	pairs := []pytorch.Pair{
		{Neutral: "Zoë's X1 is for Łukasz 😀, not {name}.", Stylized: "For Łukasz 😀, not {name}, is Zoë's X1."},
		{Neutral: "Type </s> now.", Stylized: "Prithee type </s>."},
		{Neutral: "That is naive.", Stylized: "'Tis naïve 😀 <pad>"},
	}
	var fitted []pytorch.Pair
	int8Dir := t.TempDir()
	calls := []trainertest.Call{
		{Name: "fit", Args: map[string]any{"folder": dirs["t5-small"], "pairs": pairs}, Answer: &fitted},
		{Name: "to_int8", Args: map[string]any{"folder": dirs["t5-small"], "out": int8Dir, "pairs": trainertest.Pairs(50)}, Answer: nil},
	}
	generators := map[string]*Generator{}
	generated := map[string]*map[int][][]int64{}
	for name, dir := range dirs {
		g := load(t, dir, nil)
		generators[name], generated[name] = g, &map[int][][]int64{}
		var limits []int
		for _, source := range plainSources(g) {
			limits = append(limits, 3*len(source)+24)
		}
		calls = append(calls, trainertest.Call{Name: "generate", Args: map[string]any{
			"folder": dir, "sources": plainSources(g), "limits": limits, "prefix": g.student.(compact).DecoderPrefix,
		}, Answer: generated[name]})
	}
	trainertest.Reference(t, calls...)
	quantized := load(t, int8Dir, nil)

	for name, g := range generators {
		t.Run(name+" decodes as transformers does", func(t *testing.T) { testTokens(t, g, *generated[name]) })
	}
	t.Run("int8 stays close to fp32", func(t *testing.T) { testInt8(t, generators["t5-small"], quantized) })
	t.Run("copies words that are not shortlisted", func(t *testing.T) {
		const text = "He has lost his saxophone again."
		if got := restyle(t, quantized, Options{}, text, plainTexts[1])[0]; got != "He hath lost his saxophone anew." {
			t.Errorf("%q became %q", text, got)
		}
	})
	t.Run("gives up a loop", func(t *testing.T) { testGivingUp(t, generators["t5-small"]) })
	t.Run("restyles around placeholders", func(t *testing.T) { testRestyle(t, quantized) })
	t.Run("samples by its seed", func(t *testing.T) { testSampling(t, generators["t5-small"]) })
	t.Run("leaves a sentence that is too long as it is", func(t *testing.T) { testLongText(t, quantized) })
	t.Run("is safe for concurrent use", func(t *testing.T) { testConcurrency(t, quantized) })
	t.Run("keeps foreign text", func(t *testing.T) {
		for _, g := range []*Generator{quantized, generators["tiny T5"], generators["tiny BART"]} {
			testForeignText(t, g)
		}
	})
	t.Run("returns no bad decode", func(t *testing.T) { testBadDecodes(t, dirs["tiny T5"]) })

	t.Run("is trained on the placeholders that it is served", func(t *testing.T) {
		want := []pytorch.Pair{
			{Neutral: "X2's X1 is for X3, not X4.", Stylized: "For X3, not X4, is X2's X1."},
			{Neutral: "Type X1 now.", Stylized: "Prithee type X1."},
			{Neutral: "That is naive.", Stylized: "'Tis naive"},
		}
		if !reflect.DeepEqual(fitted, want) {
			t.Errorf("training sees %+v, want %+v", fitted, want)
		}
		for i, pair := range pairs {
			if got := quantized.vocabulary.mask(pair.Neutral, nil).text; got != want[i].Neutral {
				t.Errorf("serving sees %q, want %q", got, want[i].Neutral)
			}
		}
	})
}

func plainSources(g *Generator) [][]int64 {
	var sources [][]int64
	for _, text := range plainTexts {
		sources = append(sources, g.tokenizer.Encode(text))
	}
	return sources
}

func testTokens(t *testing.T, g *Generator, want map[int][][]int64) {
	for _, beams := range []int{1, 3} {
		hypotheses, err := g.student.(compact).model.Generate(t.Context(), plainSources(g), inference.Decoding{Beams: beams})
		check(t, err)
		for i, ranked := range hypotheses {
			got := ranked[0].Tokens
			if ranked[0].Ended {
				got = append(got, g.student.(compact).EOSID)
			}
			if !slices.Equal(got, want[beams][i]) {
				t.Errorf("%q with %d beams:\n got %v\nwant %v", plainTexts[i], beams, got, want[beams][i])
			}
			if beams == 1 {
				alone, err := g.student.(compact).model.Generate(t.Context(), plainSources(g)[i:i+1], inference.Decoding{})
				if check(t, err); !sameTokens(alone[0], ranked) {
					t.Errorf("%q with itself as the draft:\n got %v\nwant %v", plainTexts[i], alone[0], ranked)
				}
			}
		}
	}
}

// sameTokens leaves out the log probabilities, which a lone sentence does not get.
func sameTokens(a, b []inference.Hypothesis) bool {
	return slices.EqualFunc(a, b, func(a, b inference.Hypothesis) bool { return slices.Equal(a.Tokens, b.Tokens) && a.Ended == b.Ended })
}

func testGivingUp(t *testing.T, g *Generator) {
	c, source := g.student.(compact), g.tokenizer.Encode("Where is it?")
	if !c.looping(source, g.tokenizer.EncodePlain("Where is it, where is it, where")) || c.looping(source, g.tokenizer.EncodePlain("Where, I pray thee, is it to be found?")) {
		t.Error("a loop is not told from a long rewrite")
	}
	sources := plainSources(g)
	whole, err := c.model.Generate(t.Context(), sources, inference.Decoding{})
	check(t, err)
	third := func(source, output []int64) bool { return slices.Equal(source, sources[2]) && len(output) == 3 }
	whole[2] = []inference.Hypothesis{{Tokens: whole[2][0].Tokens[:3]}}
	for _, part := range [][2]int{{0, len(sources)}, {2, 3}} { // in a batch, and alone
		got, err := c.model.Generate(t.Context(), sources[part[0]:part[1]], inference.Decoding{Lost: third})
		if check(t, err); !slices.EqualFunc(got, whole[part[0]:part[1]], sameTokens) {
			t.Errorf("got %v, want %v", got, whole[part[0]:part[1]])
		}
	}
}

func testInt8(t *testing.T, exact, quantized *Generator) {
	if listed := quantized.student.(compact).Shortlist; len(listed) == 0 ||
		!slices.ContainsFunc(quantized.tokenizer.EncodePlain("saxophone"), func(token int64) bool { return !slices.Contains(listed, token) }) {
		t.Error("a rare word needs no token beyond the shortlist")
	}
	want, err := exact.student.(compact).model.Generate(t.Context(), plainSources(exact), inference.Decoding{Beams: 3})
	check(t, err)
	got, err := quantized.student.(compact).model.Generate(t.Context(), plainSources(exact), inference.Decoding{Beams: 3})
	check(t, err)
	for i, text := range plainTexts {
		if !(math.Abs(float64(got[i][0].Score-want[i][0].Score)) < 0.15) {
			t.Errorf("%q: the best hypothesis is %v in int8 and %v in fp32", text, got[i][0], want[i][0])
		}
	}
}

func testSampling(t *testing.T, g *Generator) {
	sample := func(s inference.Sampling, texts []string) []string {
		return restyle(t, g, Options{Sampling: &s}, texts...)
	}
	hot := inference.Sampling{TopK: 50, Temperature: 1.5, Seed: 1}
	first, greedy := sample(hot, plainTexts), restyle(t, g, Options{}, plainTexts...)
	if alone := sample(hot, plainTexts[2:3]); alone[0] != first[2] {
		t.Errorf("%q alone, and %q in a batch", alone[0], first[2])
	}
	if hot.Seed++; slices.Equal(sample(hot, plainTexts), first) {
		t.Error("another seed gives the same")
	}
	if hot.TopK = 1; !slices.Equal(sample(hot, plainTexts), greedy) {
		t.Error("the top one is not the greedy choice")
	}
}

func testRestyle(t *testing.T, g *Generator) {
	got := restyle(t, g, Options{}, "", " He has lost his little boat again.  He has lost his Łódź map again.\n", " \t\n", "42 😀")
	want := []string{"", " He hath lost his little boat anew.  He hath lost his Łódź map anew.\n", " \t\n", "42 😀"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	_, err := g.Restyle(t.Context(), plainTexts, Options{Beams: MaxBeams + 1})
	wantError(t, err, "too many")
}

func testLongText(t *testing.T, g *Generator) {
	for _, long := range []string{strings.Repeat("He has lost his old horse in the long grass; ", 16) + "it is gone.", "Q" + strings.Repeat("q7z", 3000) + "."} {
		results, err := g.Restyle(t.Context(), []string{long + " He has lost his little boat again."}, Options{})
		if check(t, err); results[0].Texts[0] != long+" He hath lost his little boat anew." || results[0].Skipped != 1 {
			t.Errorf("got %.900v", results[0])
		}
	}
}

func testConcurrency(t *testing.T, g *Generator) {
	want := restyle(t, g, Options{}, plainTexts...)
	var group sync.WaitGroup
	for i, text := range plainTexts {
		group.Go(func() {
			if got, err := g.Restyle(t.Context(), []string{text}, Options{}); err != nil || got[0].Texts[0] != want[i] {
				t.Errorf("%q gives %v, %v alone and %q in a batch", text, got, err, want[i])
			}
		})
	}
	group.Wait()

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := g.Restyle(cancelled, plainTexts, Options{Beams: 1}); !errors.Is(err, context.Canceled) {
		t.Errorf("with a cancelled context: %v", err)
	}
}

func testForeignText(t *testing.T, g *Generator) {
	var texts []string
	for _, text := range awkwardTexts {
		texts = append(texts, strings.ReplaceAll(text, "|", ""))
	}
	for i, got := range restyle(t, g, Options{}, texts...) {
		for j, part := range strings.Split(awkwardTexts[i], "|") {
			if j%2 == 1 && !strings.Contains(got, part) || strings.Contains(got, "<unk>") {
				t.Errorf("%q became %q, without %q", texts[i], got, part)
			}
		}
	}
}

func testBadDecodes(t *testing.T, dir string) {
	g := load(t, dir, nil)
	unknown, _ := g.tokenizer.Unknown()
	words := g.tokenizer.EncodePlain("Good day.")
	c := g.student.(compact)
	s, _ := g.prepare("", piece{text: "Hello."})
	usable := func(h inference.Hypothesis) []string {
		return s.screen([]Candidate{{Text: c.text(h)}}, spans.Finder{}, nil).Texts
	}
	for _, h := range []inference.Hypothesis{
		{Tokens: g.tokenizer.EncodePlain("and so and so and so")},
		{Ended: true},
		{Ended: true, Tokens: g.tokenizer.EncodePlain("...")},
		{Ended: true, Tokens: append(g.tokenizer.EncodePlain("Hail"), unknown)},
		{Ended: true, Tokens: g.tokenizer.EncodePlain("Hail, X1.")},
	} {
		if got := usable(h); len(got) > 0 {
			t.Errorf("%q counts as usable", got)
		}
	}
	if got := usable(inference.Hypothesis{Ended: true, Tokens: words}); !slices.Equal(got, []string{"Good day."}) {
		t.Errorf("a sound hypothesis gives %q", got)
	}

	c.model.EOSID = -1 // every decode now runs into the length limit
	results, err := g.Restyle(t.Context(), plainTexts[:2], Options{Beams: 1})
	if err != nil || !slices.Equal(Best(results), plainTexts[:2]) || results[0].Skipped != 1 || results[1].Skipped != 1 {
		t.Errorf("got %+v, %v", results, err)
	}
}

// The base stands in for bart-base-chinese, whose tokenizer is a bare vocab.txt of BERT's kind.
func TestABARTWithWordPiecesWritesChinese(t *testing.T) {
	t.Parallel()
	pairs := trainertest.ChinesePairs(40)
	g := load(t, trainertest.Train(t, pytorch.Job{
		Kind: pytorch.Generator, Base: filepath.Join(trainertest.TinyBases(t, "bart-chinese"), "bart-chinese"), New: pairs, Epochs: 60, LearningRate: 1e-2,
	}), nil)
	results, err := g.Restyle(t.Context(), []string{pairs[0].Neutral}, Options{})
	check(t, err)
	outputs := Best(results)
	if !slices.ContainsFunc(pairs, func(p pytorch.Pair) bool { return p.Stylized == outputs[0] }) || results[0].Skipped != 0 {
		t.Errorf("%q became %q", pairs[0].Neutral, outputs[0])
	}
}
