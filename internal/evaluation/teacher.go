package evaluation

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/metrics"
	"github.com/idiolect/idiolect/internal/prose"
	"github.com/idiolect/idiolect/schemas"
)

// A call is given up after so many tries, and the evaluation after so many such calls in a row.
const (
	mostTries   = 4
	mostGivenUp = 32
)

// Teacher is the LLM, as a baseline and as a judge. Each method also returns the model's name, and pays for one question once.
type Teacher interface {
	// Restyle returns nothing if the reply holds no rewrite.
	Restyle(ctx context.Context, style, text string, shown []schemas.Demonstration) (string, string, error)
	// Mark returns 0 if the reply holds no mark from 1 to 10.
	Mark(ctx context.Context, style, input, output string, forward bool, shown []schemas.Demonstration) (float64, string, error)
}

// Calls counts the requests to a teacher. A failed judge's call has no mark, and is in no mean.
type Calls struct {
	Model  string `json:"model"`
	Calls  int    `json:"calls"`
	Failed int    `json:"failed"`
}

func (r *run) forward(ctx context.Context) (*System, error) {
	teacher, shown, err := r.models.Teacher(ctx)
	if err != nil {
		return nil, err
	}
	slog.Info("asking the teacher for forward transfer", "sentences", len(r.Inputs))
	var calls Calls
	outputs, err := askAll(ctx, r, &calls, len(r.Inputs), func(ctx context.Context, i int) (string, string, error) {
		return teacher.Restyle(ctx, r.Style, prose.Tidy(r.Inputs[i]), shown)
	})
	return &System{Name: Forward, Source: fmt.Sprintf("%s, %d fixed demonstrations", calls.Model, len(shown)), Outputs: outputs, Failed: calls.Failed}, err
}

func (r *run) judge(ctx context.Context, s *System) (metrics.Measure, error) {
	return r.marks(ctx, r.Inputs, s.Outputs, true)
}

// judgeInverse marks the rewrites that the style's teacher made: as many as there are inputs, those with the highest ids, which are hashes.
func (r *run) judgeInverse(ctx context.Context, _ *System) (metrics.Measure, error) {
	pairs, err := r.models.Pairs(ctx)
	if pairs = slices.DeleteFunc(pairs, func(p schemas.Pair) bool { return p.Teacher == "" }); len(pairs) == 0 {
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
	teacher, shown, err := r.models.Teacher(ctx)
	if err != nil {
		return metrics.Measure{}, err
	}
	r.report.Judge = cmp.Or(r.report.Judge, new(Calls))
	marks, err := askAll(ctx, r, r.report.Judge, len(inputs), func(ctx context.Context, i int) (float64, string, error) {
		return teacher.Mark(ctx, r.Style, prose.Tidy(inputs[i]), prose.Tidy(outputs[i]), forward, shown)
	})
	for i, mark := range marks {
		if mark == 0 {
			marks[i] = math.NaN()
		}
	}
	return metrics.Mean(marks), err
}

// askAll leaves an answer zero, and counts it as failed, where the teacher gives none. What a person must mend ends it.
func askAll[A comparable](ctx context.Context, r *run, calls *Calls, n int, ask func(context.Context, int) (A, string, error)) ([]A, error) {
	answers, givenUp := make([]A, n), 0
	var mu sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(max(1, r.models.Concurrency))
	for i := 0; i < n && ctx.Err() == nil; i++ {
		group.Go(func() error {
			answer, model, err := ask(ctx, i)
			for try := 1; try < mostTries && fault.Passes(err) && !fault.NeedsUser(err); try++ {
				fault.Sleep(ctx, max(fault.Delay(err), time.Duration(try)*100*time.Millisecond))
				answer, model, err = ask(ctx, i)
			}
			mu.Lock()
			defer mu.Unlock()
			if givenUp++; !fault.Passes(err) {
				givenUp = 0
			}
			switch {
			case errors.Is(err, fault.ErrBudget):
				return fmt.Errorf("%w: raise it with `idiolect budget --style %s`; no answer is paid for twice", err, r.Style)
			case err != nil && !fault.Passes(err) && !fault.IsPermanent(err), fault.NeedsUser(err), givenUp >= mostGivenUp:
				return err
			}
			if answers[i], calls.Model, calls.Calls = answer, cmp.Or(calls.Model, model), calls.Calls+1; answer == *new(A) {
				calls.Failed++
			}
			return nil
		})
	}
	return answers, group.Wait()
}
