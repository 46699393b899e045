// Package trainertest gives tests base models that train in seconds, and pairs to train them on.
package trainertest

import (
	"context"
	_ "embed" // for the script that builds the models
	"fmt"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/idiolect/idiolect/internal/assets"
	"github.com/idiolect/idiolect/internal/model/pytorch"
	"github.com/idiolect/idiolect/internal/testkit"
)

//go:embed tiny.py
var tinyScript string

// TinyBases writes a small, randomly initialised model for each architecture ("t5", "mt5", "bart", "bart-nli", "gpt2", "llama"), with the
// real model's tokenizer (for "mt5", T5's; for "llama", a stand-in for a chat model, GPT-2's), or for "bart-chinese" with the characters of ChinesePairs.
// It returns a folder with one subfolder for each.
func TinyBases(t testing.TB, architectures ...string) string {
	t.Helper()
	models := map[string]string{"t5": "google-t5/t5-small", "mt5": "google-t5/t5-small", "bart": testkit.BART, "bart-nli": testkit.BART, "gpt2": "distilbert/distilgpt2", "llama": "distilbert/distilgpt2"}
	var args []string
	for _, name := range architectures {
		if name == "bart-chinese" {
			args = append(args, name, fmt.Sprint(ChinesePairs(40)))
		} else {
			args = append(args, name, filepath.Join(testkit.Vocabulary(t, models[name]), "tokenizer.json"))
		}
	}
	return build(t, args...)
}

// SmallBase writes a randomly initialised BART whose vocabulary has only the words of some pairs, and single bytes.
func SmallBase(t testing.TB, pairs []pytorch.Pair) string {
	t.Helper()
	return filepath.Join(build(t, "bart-small", fmt.Sprint(pairs)), "bart-small")
}

// SmallCausalBases writes a randomly initialised model of each architecture ("llama", "qwen2", "qwen3") with such a vocabulary.
// It returns a folder with one subfolder for each.
func SmallCausalBases(t testing.TB, pairs []pytorch.Pair, architectures ...string) string {
	t.Helper()
	var args []string
	for _, name := range architectures {
		args = append(args, "small/"+name, fmt.Sprint(pairs))
	}
	return filepath.Join(build(t, args...), "small")
}

func build(t testing.TB, args ...string) string {
	t.Helper()
	dir := t.TempDir()
	if out, err := exec.CommandContext(t.Context(), testkit.Python(t), append([]string{"-c", tinyScript, dir}, args...)...).CombinedOutput(); err != nil {
		t.Fatalf("build the tiny models: %v\n%s", err, out)
	}
	return dir
}

// Pairs returns n pairs in a mock archaic style, from model-written templates. The first 400 are distinct.
func Pairs(n int) []pytorch.Pair {
	frames := [][2]string{
		{"You have the %s %s.", "Thou hast the %s %s."},
		{"Where is your %s %s?", "Where is thy %s %s, I pray?"},
		{"Please bring me the %s %s before dinner.", "Prithee bring me the %s %s ere we sup."},
		{"I think you are hiding my %s %s.", "Methinks thou art hiding my %s %s."},
		{"He has lost his %s %s again.", "He hath lost his %s %s anew."},
	}
	adjectives := []string{"old", "red", "broken", "little", "heavy", "golden", "new", "best"}
	nouns := []string{"horse", "letter", "ring", "coat", "book", "key", "boat", "lamp", "cup", "map"}
	pairs := make([]pytorch.Pair, n)
	for i := range pairs {
		frame, adjective, noun := frames[i%5], adjectives[i/5%8], nouns[(i/40+i)%10]
		pairs[i] = pytorch.Pair{
			Neutral:  fmt.Sprintf(frame[0], adjective, noun),
			Stylized: fmt.Sprintf(frame[1], adjective, noun),
		}
	}
	return pairs
}

// ChinesePairs returns up to 40 distinct pairs in mock classical Chinese, from model-written templates.
func ChinesePairs(n int) []pytorch.Pair {
	frames := [][2]string{
		{"我很想去%s看看。", "吾甚欲往观%s。"},
		{"你为什么不去%s呢？", "汝何不往%s乎？"},
		{"他已经到%s了，很高兴。", "其已至%s，甚喜。"},
		{"%s离这里太远了。", "%s去此甚远矣。"},
	}
	places := []string{"长安", "洛阳", "泰山", "东海", "江南", "成都", "西湖", "黄河", "扬州", "华山"}
	pairs := make([]pytorch.Pair, n)
	for i := range pairs {
		frame, place := frames[i%4], places[i/4]
		pairs[i] = pytorch.Pair{Neutral: fmt.Sprintf(frame[0], place), Stylized: fmt.Sprintf(frame[1], place)}
	}
	return pairs
}

// Graph returns the folder of a pretrained encoder in ONNX, as the stream would have it.
func Graph(t testing.TB, name, head string) string {
	t.Helper()
	how := pytorch.Conversion{Head: head, Precision: "int8"}
	dir, err := testkit.Cache(t).Graph(t.Context(), name, how.String(), assets.AsPublished, func(ctx context.Context, from, to string) error {
		return pytorch.Trainer{Python: testkit.Python(t), Dir: t.TempDir()}.Convert(ctx, from, to, how)
	})
	testkit.Check(t, err)
	return dir
}
