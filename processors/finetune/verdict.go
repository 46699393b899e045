package finetune

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/metrics"
	"github.com/idiolect/idiolect/schemas"
)

// collapse is the share of the served checkpoint's score under which a new one is declined however few pairs there are to compare on.
const collapse = 0.5

// Marks are how a generator did on held-out pairs.
type Marks struct {
	Joint  metrics.Measure
	Scores map[string]float64
}

// decide scores a new generator, and promotes it unless it is worse than the served one, which may be zero.
func (p Processor) decide(ctx context.Context, generator, served, classifier schemas.Checkpoint, heldOut []schemas.Pair) (schemas.Checkpoint, error) {
	marks, err := p.Examiner.Examine(ctx, generator, classifier, heldOut)
	if err != nil {
		return generator, fmt.Errorf("the exported generator does not work: %w", err)
	}
	scores := map[string]float64{}
	maps.Copy(scores, generator.Scores)
	maps.Copy(scores, marks.Scores)
	generator.Scores, generator.Status = scores, schemas.StatusPromoted
	if served.ID == "" {
		return generator, nil
	}
	old, err := p.Examiner.Examine(ctx, served, classifier, heldOut)
	if fault.Passes(err) {
		return generator, err
	} else if err != nil {
		generator.Reason = "the served checkpoint does not work: " + err.Error()
		return generator, nil
	}
	pairs := len(slices.DeleteFunc(marks.Joint.Sentences(), math.IsNaN))
	if scores["compared_pairs"] = float64(pairs); pairs == 0 {
		generator.Reason = "there are no held-out pairs to compare on"
		return generator, nil
	}
	now, before := marks.Joint.Value(), old.Joint.Value()
	difference := marks.Joint.Bootstrap().Minus(old.Joint.Bootstrap())
	interval, worse := difference.Interval(), difference.Below(0)
	scores["served_joint"], scores["gain_low"], scores["gain_high"], scores["chance_worse"] = before, interval[0], interval[1], worse
	verdict := "no worse"
	switch {
	case pairs < p.MinPairs && now < collapse*before && p.Confidence < 1:
		generator.Status, verdict = schemas.StatusDeclined, "far worse"
	case pairs < p.MinPairs:
		verdict = "too few pairs to tell"
	case worse > p.Confidence:
		generator.Status, verdict = schemas.StatusDeclined, "worse"
	case worse > 0.5:
		verdict = "not shown to be worse"
	}
	generator.Reason = fmt.Sprintf("%s: joint score %.3f against %.3f on %d held-out pairs", verdict, now, before, pairs)
	return generator, nil
}
