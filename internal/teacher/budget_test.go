package teacher_test

import (
	"errors"
	"testing"

	"github.com/idiolect/idiolect/internal/app"
	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/testkit"
	"github.com/idiolect/idiolect/internal/testkit/apptest"
	"github.com/idiolect/idiolect/schemas"
)

var check = testkit.Check

// One worker parks a sentence that Allow refuses, and another releases it when Allow does not.
func TestWorkersWithDifferentDefaultBudgetsAgree(t *testing.T) {
	strict := apptest.Open(t, "budget.tokens=100")
	lax := apptest.Beside(t, strict)
	expect := func(when string, want error, workers ...*app.App) {
		t.Helper()
		for i, worker := range workers {
			if err := worker.Sources.Teacher.Allow(t.Context(), "s"); !errors.Is(err, want) {
				t.Errorf("%s, worker %d gets %v", when, i, err)
			}
		}
	}
	expect("at first", nil, strict, lax)
	check(t, strict.Styles.Replies.Keep(t.Context(), schemas.Reply{SentenceID: "a", Style: "s", PromptTokens: 150}))
	expect("once the strict default is spent", fault.ErrBudget, strict, lax)
	if s := apptest.Must(lax.Status.Of(t.Context(), "s"))(t); s.BudgetTokens != 100 {
		t.Errorf("the budget is shown as %d", s.BudgetTokens)
	}

	restarted := apptest.Beside(t, strict, "budget.tokens=1000")
	apptest.Must(restarted.Sources.Teacher.Open(t.Context()))(t)
	expect("after a restart with a higher default", nil, restarted, lax)
	expect("if the strict one is still there", fault.ErrBudget, strict, restarted)
	check(t, lax.Styles.SetBudget(t.Context(), "s", new(int64(200)), nil))
	expect("with a budget of its own", nil, strict, lax)
}
