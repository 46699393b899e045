package inference

import (
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/idiolect/idiolect/internal/kmeans"
	"github.com/idiolect/idiolect/internal/testkit"
	"github.com/idiolect/idiolect/internal/testkit/trainertest"
)

func TestEmbedderMatchesTransformers(t *testing.T) {
	t.Parallel()
	texts := []string{"Hi.", strings.Repeat("The tide came in and went out again. ", 50), "", "Zoë's café 😀"}
	for _, pair := range trainertest.Pairs(batchRows + 5) {
		texts = append(texts, pair.Stylized)
	}
	var want [][]float64
	folder := testkit.Model(t, "sentence-transformers/all-MiniLM-L6-v2")
	trainertest.Reference(t, trainertest.Call{Name: "embed", Args: map[string]any{"folder": folder, "texts": texts}, Answer: &want})

	e := load(t, LoadEmbedder, testkit.ONNXModel(t, "Xenova/all-MiniLM-L6-v2"))
	got, err := e.Embed(t.Context(), texts)
	check(t, err)
	for i, text := range texts {
		if len(got[i]) != len(want[i]) || len(got[i]) != e.Dimensions() {
			t.Fatalf("%d dimensions, %d declared, want %d", len(got[i]), e.Dimensions(), len(want[i]))
		}
		for j, x := range want[i] {
			if !(math.Abs(float64(got[i][j])-x) < 1e-4) {
				t.Fatalf("%q: component %d = %v, want %v", text, j, got[i][j], x)
			}
		}
	}

	usual := load(t, LoadEmbedder, trainertest.Graph(t, "Xenova/all-MiniLM-L6-v2", "states"))
	rounded, err := usual.Embed(t.Context(), texts)
	check(t, err)
	for i, text := range texts {
		if alone, err := usual.Embed(t.Context(), []string{text}); err != nil || !slices.Equal(alone[0], rounded[i]) {
			t.Errorf("%.40q has another vector alone than among others: %v", text, err)
		}
	}
	var mean float64
	for i, text := range texts {
		similarity := float64(kmeans.Dot(rounded[i], got[i]))
		if mean += similarity / float64(len(texts)); similarity < 0.97 || similarity > 0.99999 {
			t.Errorf("%.40q: the vector that the stream uses, in int8, has a similarity of %v to the exact one", text, similarity)
		}
	}
	if !(mean >= 0.987) {
		t.Errorf("the mean similarity is %v", mean)
	}

	own := t.TempDir()
	check(t, os.CopyFS(own, os.DirFS(trainertest.Graph(t, "Xenova/all-MiniLM-L6-v2", "states"))))
	check(t, os.MkdirAll(filepath.Join(own, "1_Pooling"), 0o700))
	check(t, os.WriteFile(filepath.Join(own, "1_Pooling", "config.json"), []byte(`{"pooling_mode_cls_token": true}`), 0o600))
	first, err := load(t, LoadEmbedder, own).Embed(t.Context(), texts[:1])
	check(t, err)
	if tokens, err := usual.EmbedTokens(t.Context(), texts[:1]); err != nil || !slices.Equal(first[0], tokens[0][0]) {
		t.Errorf("a model that pools by its first token does not get that token's vector: %v", err)
	}

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := e.Embed(cancelled, texts); !errors.Is(err, context.Canceled) {
		t.Errorf("with a cancelled context: %v", err)
	}
	check(t, e.Close())
	if _, err := e.Embed(t.Context(), texts); !errors.Is(err, errClosed) {
		t.Errorf("after Close: %v", err)
	}
}
