package training

import (
	"context"
	"errors"
	"slices"

	"github.com/idiolect/idiolect/internal/onnx"
	"github.com/idiolect/idiolect/internal/prose"
	"github.com/idiolect/idiolect/internal/trainer"
	"github.com/idiolect/idiolect/schemas"
)

// lostShare is the most held-out sentences of the author's that a classifier's threshold may reject.
const lostShare = 0.05

// measureGenerator records how often the exported model leaves a held-out sentence as it was.
func measureGenerator(ctx context.Context, run trainer.Job, checkpoint *schemas.Checkpoint) error {
	generator, err := onnx.LoadGenerator(run.OutDir)
	if err != nil {
		return err
	}
	neutral, _ := sides(run.Validation)
	restyled, _, err := generator.Restyle(ctx, neutral, checkpoint.Beams)
	if err = errors.Join(err, generator.Close()); err != nil || len(neutral) == 0 {
		return err
	}
	var copies float64
	for i := range neutral {
		if prose.Same(neutral[i], restyled[i]) {
			copies++
		}
	}
	checkpoint.Scores["copy_rate"] = copies / float64(len(neutral))
	return nil
}

// measureClassifier records the exported model's held-out accuracy, and sets its threshold:
// one half, or less where that would turn away too much of the author's own writing.
func measureClassifier(ctx context.Context, run trainer.Job, checkpoint *schemas.Checkpoint) error {
	classifier, err := onnx.LoadClassifier(run.OutDir)
	if err != nil {
		return err
	}
	neutral, stylized := sides(run.Validation)
	scores, err := classifier.Score(ctx, slices.Concat(stylized, neutral))
	if err = errors.Join(err, classifier.Close()); err != nil {
		return err
	}
	var right float64
	for i, score := range scores {
		if (score >= 0.5) == (i < len(stylized)) {
			right++
		}
	}
	checkpoint.Scores["accuracy"] = right / float64(len(scores))
	authors := slices.Sorted(slices.Values(scores[:len(stylized)]))
	checkpoint.Threshold = min(0.5, authors[int(lostShare*float64(len(authors)))])
	return nil
}

func sides(pairs []trainer.Pair) (neutral, stylized []string) {
	for _, pair := range pairs {
		neutral, stylized = append(neutral, pair.Neutral), append(stylized, pair.Stylized)
	}
	return neutral, stylized
}
