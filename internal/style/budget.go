package style

import (
	"cmp"
	"context"

	"github.com/idiolect/idiolect/internal/state"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/schemas"
)

// SetBudget gives a style its own budgets, of which 0 is no limit and nil leaves one as it is. A larger one releases its parked sentences.
func (svc *Service) SetBudget(ctx context.Context, name string, tokens *int64, cost *float64) error {
	_, err := svc.Change(ctx, name, func(style *schemas.Style) error {
		style.BudgetTokens, style.BudgetCost = cmp.Or(tokens, style.BudgetTokens), cmp.Or(cost, style.BudgetCost)
		return nil
	})
	if err != nil {
		return err
	}
	return topics.Notices.Publish(ctx, svc.Kafka, schemas.Notice{Stage: state.BudgetStage, Model: name})
}

// Exceeded says which of a style's budgets is spent, or nothing. Where that is this
// process's default it is recorded, or a worker with a higher one would release each sentence that this one parks.
func (svc *Service) Exceeded(ctx context.Context, name string) (string, error) {
	known := svc.Known(name)
	if *known.BudgetTokens == 0 && *known.BudgetCost == 0 {
		return "", nil
	}
	if err := svc.Replies.Sync(ctx); err != nil { // a request that has waited for its place comes after replies that were only just kept
		return "", err
	}
	spend, err := svc.Replies.Spend(name)
	reason := spend.Exceeds(known)
	if err != nil || reason == "" {
		return "", err
	}
	_, err = svc.Change(ctx, name, func(style *schemas.Style) error {
		if limit := int64(svc.BudgetTokens); style.BudgetTokens == nil && style.SpentTokens == 0 && spend.PromptTokens+spend.CompletionTokens >= limit {
			style.SpentTokens = limit
		}
		if limit := svc.BudgetCost; style.BudgetCost == nil && style.SpentCost == 0 && spend.Cost >= limit {
			style.SpentCost = limit
		}
		return nil
	})
	return reason, err
}

// Reconsider forgets the spent defaults that are not this process's, so that a restart with a higher one releases the parked
// sentences. A worker that still has the lower one records it again.
func (svc *Service) Reconsider(ctx context.Context) error {
	declared, err := svc.Declared(ctx)
	for name, seen := range declared {
		if err != nil || seen.SpentTokens == 0 && seen.SpentCost == 0 {
			continue
		}
		_, err = svc.Change(ctx, name, func(style *schemas.Style) error {
			if style.SpentTokens != int64(svc.BudgetTokens) || style.SpentCost != svc.BudgetCost {
				style.SpentTokens, style.SpentCost = 0, 0
			}
			return nil
		})
	}
	return err
}
