package teacher

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/state"
	"github.com/idiolect/idiolect/internal/text/language"
	"github.com/idiolect/idiolect/internal/vectors/sampling"
	"github.com/idiolect/idiolect/schemas"
)

// budgetRepeats is how often a style's parked sentences are announced again.
const budgetRepeats = 5 * time.Second

// allow fails with fault.ErrBudget while a style may not spend any more, or its base could not use the pairs.
func (svc *Service) allow(ctx context.Context, name string) error {
	style := svc.Styles.Known(name)
	if *style.BudgetCost > 0 && svc.Settings.LLMInputPrice+svc.Settings.LLMOutputPrice == 0 && svc.Settings.Endpoint() != "" {
		return fault.Setup(fmt.Errorf("style %s has a budget in money, and this worker has no prices: set llm.input_price and llm.output_price", name))
	}
	reason, err := svc.unfitBase(ctx, style)
	if err == nil && reason == "" {
		reason, err = svc.Styles.Exceeded(ctx, name)
	}
	if err != nil {
		return err
	}
	if reason == "" {
		if _, spent := svc.announced.LoadAndDelete(name); spent {
			svc.Notices.Publish(ctx, schemas.Notice{Stage: state.BudgetStage, Model: name})
		}
		return nil
	}
	if at, ok := svc.announced.Load(name); !ok || time.Since(at.(time.Time)) > budgetRepeats {
		svc.announced.Store(name, time.Now())
		svc.Notices.Publish(ctx, schemas.Notice{Stage: state.BudgetStage, Model: name, Message: reason, Paused: true, NeedsUser: true})
	}
	return fault.ErrBudget
}

// Allow is allow on the current styles.
func (svc *Service) Allow(ctx context.Context, name string) error {
	if err := svc.Styles.Sync(ctx); err != nil {
		return err
	}
	return svc.allow(ctx, name)
}

// A base is tried on so many of a style's sentences. A refusal on only a few, which may be strays, is not remembered.
const sentencesTried, sentencesTrusted = 500, 20

// unfitBase says why a style's first job could not learn from its sentences, or nothing.
func (svc *Service) unfitBase(ctx context.Context, style schemas.Style) (string, error) {
	key := fmt.Sprint(style.Name, " ", style.Language, " ", style.Base, " ", style.ExtendVocabulary)
	if reason, known := svc.unfit.Load(key); known {
		return reason.(string), nil
	}
	space, opened := svc.Spaces.Peek(style) // every stage that makes pairs has opened it
	if !opened || style.Base == "" && language.Primary(style.Language) == language.English || svc.Jobs.Serving(style.Name, schemas.KindGenerator).ID != "" {
		return "", nil
	}
	svc.trying.Lock() // every request in flight comes here at once
	defer svc.trying.Unlock()
	if reason, known := svc.unfit.Load(key); known {
		return reason.(string), nil
	}
	texts, err := sampling.First(ctx, space.Store, style.Name, sentencesTried)
	if err != nil || len(texts) == 0 {
		return "", err
	}
	reason, err := svc.Library.Unfit(ctx, style, texts)
	if ctx.Err() != nil {
		return "", ctx.Err()
	} else if err != nil { // it may be a folder on the trainer's machine, or nobody may mean to train
		slog.Warn("cannot check that the base can write a style, and going on", "style", style.Name, "cause", err)
	}
	if reason == "" || len(texts) >= sentencesTrusted {
		svc.unfit.Store(key, reason)
	}
	return reason, nil
}
