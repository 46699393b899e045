package inference

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/idiolect/idiolect/internal/inference/tokenizer"
)

// Classifier tells one style from neutral text.
type Classifier struct {
	manifest  Manifest
	tokenizer *tokenizer.Tokenizer
	session   *session
}

// LoadClassifier loads the folder that a classifier job wrote.
func LoadClassifier(dir string) (*Classifier, error) {
	m, tok, err := ReadFolder(dir, "classifier")
	if err != nil {
		return nil, err
	}
	s, err := openSession(filepath.Join(dir, "classifier.onnx"),
		[]string{"input_ids", "attention_mask"}, []string{"probability"})
	if err != nil {
		return nil, err
	}
	return &Classifier{manifest: m, tokenizer: tok, session: s}, nil
}

// Score returns the probability that each text is in the style, judging by its first 256 tokens.
func (c *Classifier) Score(ctx context.Context, texts []string) ([]float64, error) {
	sequences := make([][]int64, len(texts))
	for i, text := range texts {
		sequences[i] = truncate(c.tokenizer.Encode(text), c.manifest.MaxSourceTokens)
	}
	return inBatches(ctx, sequences, snugly(batchRows), func(batch [][]int64) ([]float64, error) {
		ids, mask := pad(batch, c.manifest.PadID)
		probabilities := newTensor[float32](len(batch))
		if err := c.session.run(ctx, []operand{ids, mask}, []operand{probabilities}); err != nil {
			return nil, fmt.Errorf("classify: %w", err)
		}
		scores := make([]float64, len(batch))
		for i, p := range probabilities.data {
			scores[i] = float64(p)
		}
		return scores, nil
	})
}

// Warm shows that it runs.
func (c *Classifier) Warm(ctx context.Context) error {
	_, err := c.Score(ctx, []string{"It is warm."})
	return err
}

// Close frees the model.
func (c *Classifier) Close() error { return c.session.close() }
