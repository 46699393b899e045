package inference

import (
	"context"
	"fmt"
	"log/slog"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"
)

// embedTokens is how much of a text is embedded, as in sentence-transformers' all-MiniLM-L6-v2.
const embedTokens = 256

// Embedder turns sentences into vectors with a Sentence-BERT model.
type Embedder struct {
	encoder
	// ByFirstToken is set for a model that pools by its first token, and not by the mean.
	ByFirstToken bool
}

// LoadEmbedder loads a folder with onnx/model.onnx.
func LoadEmbedder(dir string) (*Embedder, error) {
	e, err := loadEncoder(dir, 3, "vector for each token: it is not a Sentence-BERT model")
	if err != nil {
		return nil, err
	}
	pooling, _ := os.ReadFile(filepath.Join(dir, "1_Pooling", "config.json"))
	first := gjson.GetBytes(pooling, "pooling_mode_cls_token").Bool() || gjson.GetBytes(pooling, "pooling_mode").Str == "cls"
	if !first && pooling != nil && !gjson.GetBytes(pooling, "pooling_mode_mean_tokens").Bool() && gjson.GetBytes(pooling, "pooling_mode").Str != "mean" {
		slog.Warn("the embedder was made to pool by neither the mean nor its first token, and gets the mean: choose another embed.model", "folder", dir)
	}
	return &Embedder{e, first}, nil
}

// Dimensions returns the length of a vector.
func (e *Embedder) Dimensions() int { return e.width }

// Embed returns a vector of unit length for each text, from its first 256 tokens.
func (e *Embedder) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	return fromStates(ctx, e, texts, func(states []float32) []float32 {
		if e.ByFirstToken {
			states = states[:e.width]
		}
		return unitMean(states, e.width)
	})
}

// EmbedTokens returns a vector of unit length for each token of each text, the special ones at its ends included.
func (e *Embedder) EmbedTokens(ctx context.Context, texts []string) ([][][]float32, error) {
	return fromStates(ctx, e, texts, func(states []float32) (vectors [][]float32) {
		for state := range slices.Chunk(states, e.width) {
			vectors = append(vectors, unitMean(state, e.width))
		}
		return vectors
	})
}

// fromStates makes each text's result from its tokens' vectors, which lie end to end.
func fromStates[R any](ctx context.Context, e *Embedder, texts []string, reduce func([]float32) R) ([]R, error) {
	sequences := make([][]int64, len(texts))
	for i, text := range texts {
		sequences[i] = truncate(e.tokenizer.Encode(text), embedTokens)
	}
	return inBatches(ctx, sequences, snugly(e.rows), func(batch [][]int64) ([]R, error) {
		states := newTensor[float32](len(batch), len(batch[0]), e.width)
		if err := e.run(ctx, batch, nil, states); err != nil {
			return nil, fmt.Errorf("embed: %w", err)
		}
		results := make([]R, len(batch))
		for i, sequence := range batch {
			results[i] = reduce(states.row(i)[:len(sequence)*e.width])
		}
		return results, nil
	})
}

// unitMean averages consecutive vectors and scales the result to unit length.
func unitMean(vectors []float32, dimensions int) []float32 {
	sum := make([]float32, dimensions)
	for vector := range slices.Chunk(vectors, dimensions) {
		for i, x := range vector {
			sum[i] += x
		}
	}
	var squares float64
	for _, x := range sum {
		squares += float64(x) * float64(x)
	}
	length := float32(max(math.Sqrt(squares), 1e-12))
	for i := range sum {
		sum[i] /= length
	}
	return sum
}
