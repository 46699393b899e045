package train

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"

	"github.com/idiolect/idiolect/internal/eval/metrics"
	"github.com/idiolect/idiolect/internal/inference"
	"github.com/idiolect/idiolect/internal/model/pytorch"
	"github.com/idiolect/idiolect/internal/state"
	"github.com/idiolect/idiolect/internal/state/origins"
	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/schemas"
)

const (
	// lostShare is the most held-out sentences of the author's that a classifier's threshold may reject.
	lostShare = 0.05
	// mostCollected bounds the sentences that a threshold is set on.
	mostCollected = 5000
	// thinnedEvery is the pairs among which enough sentences are held out to calibrate on. A style with more gives a share of its own.
	thinnedEvery = 100_000
)

func (r *runner) classifier(ctx context.Context, planned schemas.Checkpoint, pairs *stock) (schemas.Checkpoint, error) {
	return r.publish(ctx, planned, func(run pytorch.Job, planned *schemas.Checkpoint, report func(pytorch.Progress)) error {
		sentences, err := state.Sentences(ctx, r.Kafka, pairs.style, func(text string) bool {
			return prose.HeldOut(text) && crc32.ChecksumIEEE([]byte(text))%uint32(1+pairs.pairs/thinnedEvery) == 0
		})
		if err != nil {
			return err
		}
		collected := classifierExamples(&run, pairs.differ.Items, sentences, r.Protect.Mask)
		if err := r.start(ctx, &run, planned.Base, schemas.Checkpoint{}); err != nil {
			return err
		} else if err := r.train(ctx, run, planned, schemas.Checkpoint{}, len(run.New), report); err != nil {
			return err
		} else if err := calibrate(ctx, run, collected, planned); err != nil {
			return fmt.Errorf("the exported classifier does not work: %w", err)
		}
		return nil
	})
}

// classifierExamples gives a run its pairs, and returns the held-out sentences to calibrate on. Those are as they were collected,
// whatever the filter and the gate made of them, or each classifier would be stricter than the last.
func classifierExamples(run *pytorch.Job, pairs []schemas.Pair, sentences []schemas.Sentence, mask func(string) string) (collected []string) {
	for _, s := range sentences {
		if !s.Synthetic {
			collected = append(collected, prose.Plain(s.Text))
		}
	}
	for _, pair := range pairs {
		if e := example(pair, prose.Plain, mask); !heldOut(pair) {
			run.New = append(run.New, e)
		} else if run.Validation = append(run.Validation, e); origins.Of(pair.Origin).Direct {
			collected = append(collected, prose.Plain(pair.Stylized))
		}
	}
	run.New, run.Validation = endedAlike(run.New), endedAlike(sample(run.Validation, mostValidation))
	return collected
}

// calibrate records an exported classifier's held-out accuracy, and sets its threshold:
// one half, or less where that would turn away too much of the author's own writing.
func calibrate(ctx context.Context, run pytorch.Job, collected []string, checkpoint *schemas.Checkpoint) (err error) {
	classifier, err := inference.LoadClassifier(run.OutDir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, classifier.Close()) }()
	var neutral, stylized []string
	for _, pair := range run.Validation {
		neutral, stylized = append(neutral, pair.Neutral), append(stylized, pair.Stylized)
	}
	if collected = sample(collected, mostCollected); len(collected) == 0 { // another program has written the pairs
		collected = stylized
	}
	scores, err := classifier.Score(ctx, slices.Concat(stylized, neutral, collected))
	if err != nil {
		return err
	}
	n := len(stylized)
	checkpoint.Scores["accuracy"] = (metrics.AtLeast(scores[:n], 0.5).Value() + 1 - metrics.AtLeast(scores[n:2*n], 0.5).Value()) / 2
	authors := slices.Sorted(slices.Values(scores[2*n:]))
	checkpoint.Threshold = min(0.5, authors[int(lostShare*float64(len(authors)))])
	checkpoint.Scores["collected"] = float64(len(authors))
	checkpoint.Scores["collected_kept"] = metrics.AtLeast(authors, checkpoint.Threshold).Value()
	return nil
}
