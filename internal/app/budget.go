package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/schemas"
)

const (
	// budgetStage is the name under which a spent budget is announced.
	budgetStage   = "budget"
	budgetRepeats = 5 * time.Second
)

// budgets remembers when each spent budget was last announced.
type budgets struct {
	announced sync.Map
	unfit     sync.Map // by style and base: why the base cannot write it, or nothing
}

// allow fails with fault.ErrBudget while a style may not spend any more, or its base could not use the pairs. The replies must have been read just before.
func (a *App) allow(ctx context.Context, name string) error {
	style := a.State.Styles.Known(name)
	if *style.BudgetCost > 0 && a.config.LLMInputPrice+a.config.LLMOutputPrice == 0 && a.config.Endpoint() != "" {
		return fault.Setup(fmt.Errorf("style %s has a budget in money, and this worker has no prices: set llm.input_price and llm.output_price", name))
	}
	reason, err := a.unfitBase(ctx, style)
	if err != nil {
		return err
	}
	if reason == "" && (*style.BudgetTokens > 0 || *style.BudgetCost > 0) {
		spend, err := a.State.Replies.Spend(name)
		if err != nil {
			return err
		}
		reason = spend.Exceeds(style)
	}
	if reason == "" {
		if _, spent := a.announced.LoadAndDelete(name); spent {
			a.notify(ctx, schemas.Notice{Stage: budgetStage, Model: name})
		}
		return nil
	}
	if at, ok := a.announced.Load(name); !ok || time.Since(at.(time.Time)) > budgetRepeats {
		a.announced.Store(name, time.Now())
		a.notify(ctx, schemas.Notice{Stage: budgetStage, Model: name, Message: reason, Paused: true, NeedsUser: true})
	}
	return fault.ErrBudget
}

// allowNow is allow on current tables.
func (a *App) allowNow(ctx context.Context, name string) error {
	if err := errors.Join(a.State.Styles.Sync(ctx), a.State.Replies.Sync(ctx)); err != nil {
		return err
	}
	return a.allow(ctx, name)
}

// SetBudget gives a style its own budgets, of which 0 is no limit and nil leaves one as it is. A larger one releases its parked sentences.
func (a *App) SetBudget(ctx context.Context, name string, tokens *int64, cost *float64) error {
	_, err := a.changeStyle(ctx, name, func(style *schemas.Style) error {
		style.BudgetTokens, style.BudgetCost = cmp.Or(tokens, style.BudgetTokens), cmp.Or(cost, style.BudgetCost)
		return nil
	})
	if err != nil {
		return err
	}
	return topics.Notices.Publish(ctx, a.Kafka, schemas.Notice{Stage: budgetStage, Model: name})
}
