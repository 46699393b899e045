package style_test

import (
	"strings"
	"testing"

	"github.com/idiolect/idiolect/internal/app"
	"github.com/idiolect/idiolect/internal/testkit"
	"github.com/idiolect/idiolect/internal/testkit/apptest"
	"github.com/idiolect/idiolect/schemas"
)

var check = testkit.Check

func TestUpdatesOfDifferentFieldsBothStand(t *testing.T) {
	a := apptest.Open(t)
	other := apptest.Beside(t, a)
	check(t, a.Styles.SetBudget(t.Context(), "s", new(int64(5)), nil))
	_, err := a.Styles.Change(t.Context(), "s", func(style *schemas.Style) error {
		style.Group, style.BudgetTokens = "crew", nil
		return other.Styles.SetBudget(t.Context(), "s", nil, new(2.5)) // after this process has read the style
	})
	check(t, err)
	for _, reader := range []*app.App{a, other, apptest.Beside(t, a)} {
		got := apptest.Must(reader.Styles.Style(t.Context(), "s"))(t)
		if got.Group != "crew" || *got.BudgetTokens != 0 || *got.BudgetCost != 2.5 {
			t.Errorf("group %q, budgets %d and %v", got.Group, *got.BudgetTokens, *got.BudgetCost)
		}
	}
}

func TestAStyleKeepsItsLanguageWhileItHasText(t *testing.T) {
	a := apptest.Open(t, "train.threshold=7")
	check(t, a.Styles.Declare(t.Context(), "s", []string{"吾甚欲往观长安。"}))
	apptest.Must(a.Pairs.Ingest(t.Context(), "s", apptest.Rows("a.txt", 0, 3)))(t)
	if got := a.Styles.Known("s"); got.Language != "en" || *got.Threshold != 7 {
		t.Errorf("got %+v", got)
	}
	err := apptest.Beside(t, a, "style.language=zh").Styles.Declare(t.Context(), "s", []string{"吾"})
	if err == nil || !strings.Contains(err.Error(), "has text in the language en") {
		t.Errorf("got %v", err)
	}
}
