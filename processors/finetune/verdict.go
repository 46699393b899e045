package finetune

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/idiolect/idiolect/internal/eval/metrics"
	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/state/groups"
	"github.com/idiolect/idiolect/schemas"
)

// collapse is the share of the served checkpoint's score under which a new one is declined however few pairs there are to compare on.
const collapse = 0.5

// Marks are how a generator did on held-out pairs.
type Marks struct {
	Joint  metrics.Measure
	Scores map[string]float64
}

// verdict is how a generator did in one style.
type verdict struct {
	scores   map[string]float64
	reason   string
	declined bool
}

// decide scores a new generator, and promotes it unless it is worse in some style than the served one, which may be zero.
// A group's scores are the means of its styles', which stand beside them as "score/style".
func (p Processor) decide(ctx context.Context, generator, served schemas.Checkpoint, judges map[string]schemas.Checkpoint, heldOut []schemas.Pair) (schemas.Checkpoint, error) {
	scores, byName := map[string]float64{}, map[string][]float64{}
	maps.Copy(scores, generator.Scores)
	styles, status := groups.Of(generator), schemas.StatusPromoted
	p.Confidence = 1 - (1-p.Confidence)/float64(max(1, len(groups.Of(served)))) // each style is one more chance to decline by luck
	var reasons []string
	for _, style := range styles {
		v, err := p.compare(ctx, style, generator, served, judges[style], of(style, heldOut))
		if err != nil {
			return generator, err
		}
		for name, value := range v.scores {
			if byName[name] = append(byName[name], value); len(generator.Styles) > 0 {
				scores[name+"/"+style] = value
			}
		}
		if v.declined {
			status = schemas.StatusDeclined
		}
		if v.reason != "" && len(generator.Styles) > 0 {
			reasons = append(reasons, "in "+style+", "+v.reason)
		} else if v.reason != "" {
			reasons = append(reasons, v.reason)
		}
	}
	for name, values := range byName {
		scores[name] = metrics.Mean(values).Value()
	}
	generator.Scores, generator.Status, generator.Reason = scores, status, cmp.Or(strings.Join(reasons, "; "), generator.Reason)
	return generator, nil
}

func (p Processor) compare(ctx context.Context, style string, generator, served, classifier schemas.Checkpoint, heldOut []schemas.Pair) (verdict, error) {
	marks, err := p.Examiner.Examine(ctx, style, generator, classifier, heldOut)
	if err != nil {
		return verdict{}, fmt.Errorf("the exported generator does not work: %w", err)
	}
	v := verdict{scores: map[string]float64{}}
	if maps.Copy(v.scores, marks.Scores); !groups.Has(served, style) {
		return v, nil
	}
	old, err := p.Examiner.Examine(ctx, style, served, classifier, heldOut)
	if fault.Passes(err) {
		return v, err
	} else if err != nil {
		v.reason = "the served checkpoint does not work: " + err.Error()
		return v, nil
	}
	pairs := len(slices.DeleteFunc(marks.Joint.Sentences(), math.IsNaN))
	if v.scores["compared_pairs"] = float64(pairs); pairs == 0 {
		v.reason = "there are no held-out pairs to compare on"
		return v, nil
	}
	now, before := marks.Joint.Value(), old.Joint.Value()
	difference := marks.Joint.Bootstrap().Minus(old.Joint.Bootstrap())
	interval, worse := difference.Interval(), difference.Below(0)
	v.scores["served_joint"], v.scores["gain_low"], v.scores["gain_high"], v.scores["chance_worse"] = before, interval[0], interval[1], worse
	word := "no worse"
	switch {
	case pairs < p.MinPairs && now < collapse*before && p.Confidence < 1:
		v.declined, word = true, "far worse"
	case pairs < p.MinPairs:
		word = "too few pairs to tell"
	case worse > p.Confidence:
		v.declined, word = true, "worse"
	case worse > 0.5:
		word = "not shown to be worse"
	}
	v.reason = fmt.Sprintf("%s: joint score %.3f against %.3f on %d held-out pairs", word, now, before, pairs)
	return v, nil
}
