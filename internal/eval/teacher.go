package eval

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"math"
	"slices"

	"github.com/idiolect/idiolect/internal/eval/metrics"
	"github.com/idiolect/idiolect/internal/teacher"
	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/schemas"
)

// Teacher is the LLM, as a baseline and as a judge. Each method also returns the model's name, and pays for one question once.
type Teacher interface {
	// Restyle returns nothing if the reply holds no rewrite.
	Restyle(ctx context.Context, style, text string, shown []schemas.Demonstration) (string, string, error)
	// Mark returns 0 if the reply holds no mark from 1 to 10.
	Mark(ctx context.Context, style, input, output string, forward bool, shown []schemas.Demonstration) (float64, string, error)
}

func (r *run) forward(ctx context.Context) (*System, error) {
	asked, shown, err := r.models.Teacher(ctx)
	if err != nil {
		return nil, err
	}
	slog.Info("asking the teacher for forward transfer", "sentences", len(r.Inputs))
	var calls teacher.Calls
	outputs, err := teacher.AskAll(ctx, r.batch(len(r.Inputs), &calls), func(ctx context.Context, i int) (string, string, error) {
		return asked.Restyle(ctx, r.Style, prose.Tidy(r.Inputs[i]), shown)
	})
	return &System{Name: Forward, Source: fmt.Sprintf("%s, %d fixed demonstrations", calls.Model, len(shown)), Outputs: outputs, Failed: calls.Failed}, err
}

func (r *run) judge(ctx context.Context, s *System) (metrics.Measure, error) {
	return r.marks(ctx, r.Inputs, s.Outputs, true)
}

// judgeInverse marks the rewrites that the style's teacher made: as many as there are inputs, those with the highest ids, which are hashes.
func (r *run) judgeInverse(ctx context.Context, _ *System) (metrics.Measure, error) {
	pairs, err := r.models.Pairs(ctx)
	if pairs = slices.DeleteFunc(pairs, func(p schemas.Pair) bool {
		return p.Teacher == "" || p.Origin == schemas.OriginForward || p.Origin == schemas.OriginDistilled
	}); len(pairs) == 0 {
		return metrics.Measure{}, cmp.Or(err, fmt.Errorf("style %s has no pairs that a teacher made", r.Style))
	}
	slices.SortFunc(pairs, func(a, b schemas.Pair) int { return cmp.Compare(b.SentenceID, a.SentenceID) })
	var stylized, neutral []string
	for _, pair := range pairs[:min(len(pairs), len(r.Inputs))] {
		stylized, neutral = append(stylized, pair.Stylized), append(neutral, pair.Neutral)
	}
	return r.marks(ctx, stylized, neutral, false)
}

func (r *run) marks(ctx context.Context, inputs, outputs []string, forward bool) (metrics.Measure, error) {
	asked, shown, err := r.models.Teacher(ctx)
	if err != nil {
		return metrics.Measure{}, err
	}
	r.report.Judge = cmp.Or(r.report.Judge, new(teacher.Calls))
	marks, err := teacher.AskAll(ctx, r.batch(len(inputs), r.report.Judge), func(ctx context.Context, i int) (float64, string, error) {
		return asked.Mark(ctx, r.Style, prose.Tidy(inputs[i]), prose.Tidy(outputs[i]), forward, shown)
	})
	for i, mark := range marks {
		if mark == 0 {
			marks[i] = math.NaN()
		}
	}
	return metrics.Mean(marks), err
}

func (r *run) batch(size int, calls *teacher.Calls) teacher.Batch {
	return teacher.Batch{Style: r.Style, Size: size, Concurrency: r.models.Concurrency, Calls: calls}
}
