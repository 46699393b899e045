package inference

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// pairTokens is how much of each side of a pair is read.
const pairTokens = 250

// NLI judges whether one sentence follows from another, with a model trained on natural language inference.
type NLI struct {
	encoder
	Dir                       string // that it was loaded from
	entailment, contradiction int    // their places among the logits
}

// LoadNLI loads a folder with onnx/model.onnx.
func LoadNLI(dir string) (*NLI, error) {
	e, err := loadEncoder(dir, 2, "score for each label: it is not a sequence classifier")
	if err != nil {
		return nil, err
	}
	labels := make([]string, e.width)
	for i := range labels {
		labels[i] = strings.ToLower(e.config.Labels[strconv.Itoa(i)])
	}
	n := &NLI{e, dir, slices.Index(labels, "entailment"), slices.Index(labels, "contradiction")}
	if n.entailment < 0 || n.contradiction < 0 {
		return nil, errors.Join(fmt.Errorf("the model's labels are %q, and entailment and contradiction are needed", labels), e.Close())
	}
	return n, nil
}

// Infer returns the probabilities that each premise entails its hypothesis, and that it contradicts it.
func (n *NLI) Infer(ctx context.Context, premises, hypotheses []string) (entailment, contradiction []float64, _ error) {
	sequences, types := make([][]int64, len(premises)), make([][]int64, len(premises))
	for i := range premises {
		sequences[i], types[i] = n.tokenizer.EncodePair(premises[i], hypotheses[i], pairTokens)
	}
	logits, err := inGroups(ctx, sequences, snugly(n.rows), func(members []int) ([][]float32, error) {
		out := newTensor[float32](len(members), n.width)
		if err := n.run(ctx, pick(sequences, members), pick(types, members), out); err != nil {
			return nil, fmt.Errorf("infer: %w", err)
		}
		return slices.Collect(slices.Chunk(out.data, n.width)), nil
	})
	for _, row := range logits {
		odds := func(label int) float64 { return math.Exp(float64(row[label] - slices.Max(row))) }
		var total float64
		for label := range row {
			total += odds(label)
		}
		entailment, contradiction = append(entailment, odds(n.entailment)/total), append(contradiction, odds(n.contradiction)/total)
	}
	return entailment, contradiction, err
}

// Word reports whether a word is one token. The default model's vocabulary is large enough to serve as a dictionary.
func (n *NLI) Word(word string) bool { return len(n.tokenizer.EncodePlain(" "+word)) == 1 }

// Common reports whether a word in lower case is one token. In a cased vocabulary, names seldom are.
func (n *NLI) Common(word string) bool {
	lower := n.tokenizer.EncodePlain(" " + strings.ToLower(word))
	return len(lower) == 1 && !slices.Equal(lower, n.tokenizer.EncodePlain(" "+word))
}
