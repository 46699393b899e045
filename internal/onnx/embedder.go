package onnx

import (
	"context"
	"fmt"
	"math"
	"path/filepath"
	"slices"

	ort "github.com/yalue/onnxruntime_go"

	"github.com/idiolect/idiolect/internal/tokenizer"
)

// embedTokens is how much of a text is embedded, as in sentence-transformers' all-MiniLM-L6-v2.
const embedTokens = 256

// Embedder turns sentences into vectors with a Sentence-BERT model.
type Embedder struct {
	tokenizer  *tokenizer.Tokenizer
	session    *session
	dimensions int
	typeIDs    bool // whether the graph takes token_type_ids
}

// LoadEmbedder loads onnx/model.onnx and tokenizer.json from dir.
func LoadEmbedder(dir string) (*Embedder, error) {
	tok, err := tokenizer.Load(filepath.Join(dir, "tokenizer.json"))
	if err != nil {
		return nil, err
	}
	path := filepath.Join(dir, "onnx", "model.onnx")
	inputs, outputs, err := ort.GetInputOutputInfo(path)
	if err != nil {
		return nil, fmt.Errorf("load %s: %w", path, err)
	}
	states := slices.IndexFunc(outputs, func(o ort.InputOutputInfo) bool {
		return len(o.Dimensions) == 3 && o.Dimensions[2] > 0
	})
	if states < 0 {
		return nil, fmt.Errorf("%s gives no vector for each token: it is not a Sentence-BERT model", path)
	}
	e := &Embedder{
		tokenizer:  tok,
		dimensions: int(outputs[states].Dimensions[2]),
		typeIDs:    slices.ContainsFunc(inputs, func(i ort.InputOutputInfo) bool { return i.Name == "token_type_ids" }),
	}
	names := []string{"input_ids", "attention_mask"}
	if e.typeIDs {
		names = append(names, "token_type_ids")
	}
	if e.session, err = openSession(path, names, []string{outputs[states].Name}); err != nil {
		return nil, err
	}
	return e, nil
}

// Dimensions returns the length of a vector.
func (e *Embedder) Dimensions() int { return e.dimensions }

// Embed returns a vector of unit length for each text, from its first 256 tokens.
func (e *Embedder) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	sequences := make([][]int64, len(texts))
	for i, text := range texts {
		sequences[i] = truncate(e.tokenizer.Encode(text), embedTokens)
	}
	return inBatches(sequences, batchRows, func(batch [][]int64) ([][]float32, error) {
		ids, mask := pad(batch, 0)
		width := len(ids.row(0))
		inputs := []operand{ids, mask}
		if e.typeIDs {
			inputs = append(inputs, newTensor[int64](len(batch), width))
		}
		states := newTensor[float32](len(batch), width, e.dimensions)
		if err := e.session.run(ctx, inputs, []operand{states}); err != nil {
			return nil, fmt.Errorf("embed: %w", err)
		}
		vectors := make([][]float32, len(batch))
		for i, sequence := range batch {
			vectors[i] = unitMean(states.row(i)[:len(sequence)*e.dimensions], e.dimensions)
		}
		return vectors, nil
	})
}

// Close frees the model.
func (e *Embedder) Close() error { return e.session.close() }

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
