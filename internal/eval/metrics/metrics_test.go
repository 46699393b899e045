package metrics

import (
	"bytes"
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/idiolect/idiolect/internal/inference"
	"github.com/idiolect/idiolect/internal/kmeans"
	"github.com/idiolect/idiolect/internal/model/pytorch"
	"github.com/idiolect/idiolect/internal/testkit"
	"github.com/idiolect/idiolect/internal/text/corpus"
)

var check = testkit.Check

type texts struct {
	Outputs    []string  `json:"outputs"`
	References []string  `json:"references"`
	Splitting  Splitting `json:"splitting"`
	ascii      bool      // rouge-score drops every other letter
}

// corpora are the example pairs, and small random ones with awkward marks, which are where smoothing and empty texts show.
func corpora(t *testing.T) []texts {
	all := []texts{{Splitting: Spaced, ascii: true}}
	check(t, corpus.Options{}.Read("../../../examples/pirate/pairs.tsv", corpus.Pairs, func(row corpus.Row) error {
		if !strings.ContainsFunc(row.Neutral+row.Stylized, func(r rune) bool { return r > 127 }) {
			all[0].Outputs, all[0].References = append(all[0].Outputs, row.Neutral), append(all[0].References, row.Stylized)
		}
		return nil
	}))
	ascii := strings.Split("the |The |sea |ship's |1,000|3.5|7-|-|. |, |...|?!|\"|(|)|&amp;|&quot;|<skipped>|a/b|$| |\t|x_y|@", "|")
	wide := append(strings.Split("天|下|之|人|。|，|“|”|—|…|Zoë |É|１２|𠀀|🐈", "|"), ascii...)
	random := rand.New(rand.NewPCG(4, 2))
	for i := range 150 {
		c, pieces := texts{Splitting: []Splitting{Spaced, Spaced, Chinese}[i%3], ascii: i%3 == 0}, wide
		if c.ascii {
			pieces = ascii
		}
		for range 1 + random.IntN(4) {
			var output, reference string
			for range random.IntN(20) {
				piece := pieces[random.IntN(len(pieces))]
				if output += piece; random.IntN(4) == 0 {
					piece = pieces[random.IntN(len(pieces))]
				}
				reference += strings.Repeat(piece, []int{0, 1, 1, 1, 1, 2}[random.IntN(6)])
			}
			c.Outputs, c.References = append(c.Outputs, output), append(c.References, reference)
		}
		all = append(all, c)
	}
	return all
}

func TestEveryMetricAgreesWithItsReferencePackage(t *testing.T) {
	python := testkit.PythonWith(t, "sacrebleu==2.6.0", "rouge-score==0.1.2", "bert-score==0.3.13", "scikit-learn>=1.5,<2")
	const layer = 4
	model, converted := testkit.Model(t, "sentence-transformers/all-MiniLM-L6-v2"), t.TempDir()
	check(t, pytorch.Trainer{Python: python, Dir: t.TempDir()}.Convert(t.Context(), model, converted, pytorch.Conversion{Head: "states", Layers: layer, Precision: "fp32"}))
	check(t, inference.Init(testkit.Runtime(t)))
	encoder, err := inference.LoadEmbedder(converted)
	check(t, err)
	defer func() { check(t, encoder.Close()) }()

	all := corpora(t)
	outputs, references := all[0].Outputs[:20], all[0].References[:20]
	vectors, err := encoder.Embed(t.Context(), all[0].Outputs[:100])
	check(t, err)
	clustering := kmeans.Cluster(vectors, 30)
	request, err := json.Marshal(map[string]any{
		"corpora": all, "vectors": vectors, "clusters": clustering.Member,
		"bertscore": map[string]any{"cands": outputs, "refs": references, "model_type": model, "num_layers": layer},
	})
	check(t, err)
	command := exec.CommandContext(t.Context(), python, "testdata/reference.py")
	command.Stdin, command.Stderr, command.Env = bytes.NewReader(request), os.Stderr, append(os.Environ(), "HF_HUB_OFFLINE=1", "PYTHONUTF8=1")
	printed, err := command.Output()
	check(t, err)
	var want struct {
		Corpora []struct {
			BLEU, ChrF, Rouge, Self float64
			Signatures              []string
		}
		BERTScore  []float64
		Silhouette float64
	}
	check(t, json.Unmarshal(printed, &want))

	agree := func(name string, got, want float64, of any) {
		if !(math.Abs(got-want) < 1e-4) {
			t.Errorf("%s is %v, want %v, for %.300q", name, got, want, of)
		}
	}
	for i, c := range all {
		w, of := want.Corpora[i], [][]string{c.Outputs, c.References}
		agree("BLEU", BLEU(c.Outputs, c.References, c.Splitting).Value(), w.BLEU, of)
		agree("chrF", ChrF(c.Outputs, c.References).Value(), w.ChrF, of)
		agree("self-BLEU", SelfBLEU(c.Outputs, c.References).Value(), w.Self, of)
		if c.ascii {
			agree("ROUGE-L", RougeL(c.Outputs, c.References).Value(), w.Rouge, of)
		}
		if got := []string{BLEUSignature(c.Splitting), ChrFSignature}; !slices.Equal(got, w.Signatures) {
			t.Fatalf("signatures %q, want %q", got, w.Signatures)
		}
	}
	tokens, err := encoder.EmbedTokens(t.Context(), slices.Concat(outputs, references))
	check(t, err)
	for i, output := range outputs {
		agree("BERTScore", BERTScore(tokens[i], tokens[len(outputs)+i]), want.BERTScore[i], output)
	}
	agree("the silhouette", clustering.Silhouette(vectors), want.Silhouette, "30 clusters")
}

func TestTheBootstrapIsPairedAndAsWideAsTheory(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var values, higher []float64
	for range 400 {
		value := random.NormFloat64()
		values, higher = append(values, value, math.NaN()), append(higher, value+0.01, math.NaN())
	}
	low, high := Mean(values).Bootstrap(), Mean(higher).Bootstrap()
	if interval := low.Interval(); math.Abs(interval[1]-interval[0]-2*1.96/20) > 0.03 {
		t.Errorf("the interval of a mean of 400 is %v", interval)
	}
	if difference := high.Minus(low); difference.Below(0.0099) != 0 || difference.Below(0.0101) != 1 {
		t.Errorf("a gain of 0.01 on each sentence has the interval %v", difference.Interval())
	}
}

func TestCopyingCannotWinTheJointScore(t *testing.T) {
	inputs, references := []string{"You are late, sir.", "Yes."}, []string{"Thou art late, sir.", "yes"}
	copied := Joint(inputs, []string{"you are late sir", "Yes."}, references, []float64{1, 1}).Value()
	poor := Joint(inputs, []string{"Hence, sir!", "No."}, references, []float64{0.1, 0.1}).Value()
	if right := Joint(inputs, references, references, []float64{0.64, 0}).Value(); copied != 0 || poor <= 0 || math.Abs(right-0.8) > 1e-9 {
		t.Errorf("a copy scores %v, a poor rewrite %v, the reference %v", copied, poor, right)
	}
	// The cube root of 0.5 for style, 1 for meaning and 1/4 for fluency.
	if got := GeometricMean(inputs[:1], inputs[:1], []float64{0.5}, Perplexity([]float64{20}, []int{5})).Value(); math.Abs(got-0.5) > 1e-9 {
		t.Errorf("the geometric mean is %v", got)
	}
}
