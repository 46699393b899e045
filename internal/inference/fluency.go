package inference

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/idiolect/idiolect/internal/inference/tokenizer"
)

// LanguageModel says how likely a sentence is.
type LanguageModel struct {
	manifest  Manifest
	tokenizer *tokenizer.Tokenizer
	session   *session
}

// LoadLanguageModel loads the folder that a language model's job wrote.
func LoadLanguageModel(dir string) (*LanguageModel, error) {
	m, tok, err := ReadFolder(dir, "language_model")
	if err != nil {
		return nil, err
	}
	s, err := openSession(filepath.Join(dir, "language_model.onnx"), []string{"input_ids"}, []string{"log_probs"})
	if err != nil {
		return nil, err
	}
	return &LanguageModel{manifest: m, tokenizer: tok, session: s}, nil
}

// Surprise returns the negative log probability of each text and its end, and how many tokens those are.
func (l *LanguageModel) Surprise(ctx context.Context, texts []string) (nats []float64, tokens []int, err error) {
	sequences, end := make([][]int64, len(texts)), []int64{l.manifest.EOSID}
	for i, text := range texts {
		ids := slices.Concat(end, l.tokenizer.EncodePlain(text), end)
		sequences[i] = ids[:min(len(ids), l.manifest.MaxSourceTokens)]
		tokens = append(tokens, len(sequences[i])-1)
	}
	const rows = 8 // each token has a score for the whole vocabulary
	nats, err = inBatches(ctx, sequences, snugly(rows), func(batch [][]int64) ([]float64, error) {
		ids, _ := pad(batch, l.manifest.PadID)
		logProbs := newTensor[float32](len(batch), len(batch[0])-1)
		if err := l.session.run(ctx, []operand{ids}, []operand{logProbs}); err != nil {
			return nil, fmt.Errorf("score fluency: %w", err)
		}
		sums := make([]float64, len(batch))
		for i, sequence := range batch {
			for _, logProb := range logProbs.row(i)[:len(sequence)-1] {
				sums[i] -= float64(logProb)
			}
		}
		return sums, nil
	})
	return nats, tokens, err
}

// Close frees the model.
func (l *LanguageModel) Close() error { return l.session.close() }
