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

// worthless is the success under which a generator is not served even as a style's first. Copying and other cheats score less.
const worthless = 0.05

// Marks are how a generator did on held-out pairs.
type Marks struct {
	Joint  metrics.Measure
	Scores map[string]float64
	// Success decides in place of Joint, unless it is zero.
	Success metrics.Measure
}

// deciding returns the measure that promotion goes by, and its name.
func (m Marks) deciding() (metrics.Measure, string) {
	if math.IsNaN(m.Success.Value()) {
		return m.Joint, "joint"
	}
	return m.Success, "success"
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
	maps.Copy(v.scores, marks.Scores)
	// One that replaces a checkpoint which may not be served any more is never declined.
	if success := marks.Success.Value(); success < worthless && p.Confidence < 1 && served.ID == generator.Parent {
		v.declined, v.reason = true, fmt.Sprintf("only %.0f%% of its rewrites succeed: give the style more text", 100*success)
	}
	if v.declined || !groups.Has(served, style) {
		return v, nil
	}
	old, err := p.Examiner.Examine(ctx, style, served, classifier, heldOut)
	if fault.Passes(err) {
		return v, err
	} else if err != nil {
		v.reason = "the served checkpoint does not work: " + err.Error()
		return v, nil
	}
	measure, name := marks.deciding()
	earlier, _ := old.deciding()
	pairs := len(slices.DeleteFunc(measure.Sentences(), math.IsNaN))
	if v.scores["compared_pairs"] = float64(pairs); pairs == 0 {
		v.reason = "there are no held-out pairs to compare on"
		return v, nil
	}
	now, before := measure.Value(), earlier.Value()
	difference := measure.Bootstrap().Minus(earlier.Bootstrap())
	interval, worse := difference.Interval(), difference.Below(0)
	v.scores["served_joint"], v.scores["served_"+name] = old.Joint.Value(), before
	v.scores["gain_low"], v.scores["gain_high"], v.scores["chance_worse"] = interval[0], interval[1], worse
	maps.DeleteFunc(v.scores, func(_ string, value float64) bool { return math.IsNaN(value) })
	word := "no worse"
	switch {
	case pairs < p.MinPairs && now < collapse*before && p.Confidence < 1:
		v.declined, word = true, "far worse"
	case pairs < p.MinPairs:
		word = "too few pairs to tell"
	case worse > p.Confidence:
		v.declined, word = true, "worse"
	case worse > 0.5 && p.Confidence == 1:
		word = "lower, but promote.confidence is 1"
	case worse > 0.5:
		word = "not shown to be worse"
	}
	v.reason = fmt.Sprintf("%s: %s score %.3f against %.3f on %d held-out sentences", word, name, now, before, pairs)
	return v, nil
}
