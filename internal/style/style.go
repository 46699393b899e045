// Package style keeps what all workers must agree on for a style: its language, group, bases, thresholds and budget.
package style

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/idiolect/idiolect/internal/state"
	"github.com/idiolect/idiolect/internal/state/groups"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/internal/text/language"
	"github.com/idiolect/idiolect/processors/synthesize"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
)

// Service reads and publishes styles.
type Service struct {
	*state.Styles
	Kafka   *streams.Client
	Ledger  *state.Ledger
	Pairs   *state.Pairs
	Replies *state.Replies

	Language, Group string // as the settings have them, and so are the default budgets
	BudgetTokens    int
	BudgetCost      float64
	Given           func(*schemas.Style) // puts in the others that the user has given
	Synthesizes     bool
}

// Names lists the styles that have been declared.
func (svc *Service) Names(ctx context.Context) ([]string, error) {
	declared, err := svc.Declared(ctx)
	return slices.Sorted(maps.Keys(declared)), err
}

// Change publishes a style if the change makes it new or different, and reports whether it did.
func (svc *Service) Change(ctx context.Context, name string, change func(*schemas.Style) error) (bool, error) {
	if err := schemas.CheckStyle(name); err != nil {
		return false, err
	}
	declared, err := svc.Declared(ctx)
	if err != nil {
		return false, err
	}
	style := declared[name]
	style.Name = name
	if err := change(&style); err != nil || reflect.DeepEqual(style, declared[name]) {
		return false, err
	}
	before, err := json.Marshal(declared[name])
	if err != nil {
		return false, err
	}
	style.Before = string(before)
	if err := topics.Styles.Publish(ctx, svc.Kafka, style); err != nil {
		return false, err
	}
	return true, svc.Sync(ctx)
}

// SettleLanguage gives a style a language if it has none.
func (svc *Service) SettleLanguage(ctx context.Context, name string, texts []string) (err error) {
	if !svc.HasLanguage(name) {
		_, err = svc.Change(ctx, name, func(style *schemas.Style) error {
			style.Language = cmp.Or(style.Language, svc.Language, language.Detect(texts))
			return nil
		})
	}
	return err
}

// Declare publishes a new style, or the settings that the user has given for a known one. The texts are what is about to be added.
func (svc *Service) Declare(ctx context.Context, name string, texts []string) error {
	return svc.declare(ctx, name, texts, svc.Group)
}

// Redeclare lets a setting given to up replace one that an earlier command gave. It leaves groups alone, or all styles would be in one.
func (svc *Service) Redeclare(ctx context.Context) error {
	names, err := svc.Names(ctx)
	for i := 0; err == nil && i < len(names); i++ {
		err = svc.declare(ctx, names[i], nil, "")
	}
	return err
}

func (svc *Service) declare(ctx context.Context, name string, texts []string, group string) error {
	changed, err := svc.Change(ctx, name, func(style *schemas.Style) error {
		svc.Given(style)
		style.Group = cmp.Or(group, style.Group)
		if err := svc.chooseLanguage(ctx, style, texts); err != nil {
			return err
		}
		return svc.checkGroup(ctx, *style)
	})
	if changed && err == nil && svc.Synthesizes {
		err = topics.SynthesisRequests.Publish(ctx, svc.Kafka, schemas.SynthesisRequest{Style: name})
	}
	return err
}

// chooseLanguage lets a style's language change only while it has no text, whose vectors would be of another embedder.
func (svc *Service) chooseLanguage(ctx context.Context, style *schemas.Style, texts []string) error {
	chosen := cmp.Or(svc.Language, language.Detect(texts))
	if len(texts) == 0 || chosen == style.Language {
		return nil
	}
	if style.Language != "" {
		tallies, _, err := svc.Ledger.Tallies(ctx)
		if err != nil {
			return err
		}
		pairs, err := svc.Pairs.Since(ctx, style.Name, nil)
		if hasText := tallies[style.Name].Sentences+pairs > 0; err != nil || hasText && svc.Language == "" {
			return err
		} else if hasText {
			return fmt.Errorf("style %s has text in the language %s, and style.language is %s: unset it, use another style, or run `idiolect forget --style %[1]s` first",
				style.Name, style.Language, chosen)
		}
	}
	style.Language = chosen
	return nil
}

// checkGroup keeps a model to one language.
func (svc *Service) checkGroup(ctx context.Context, style schemas.Style) error {
	others, err := svc.Sharing(ctx, groups.ModelOf(style))
	for _, other := range others {
		if other.Name != style.Name && style.Language != "" && svc.HasLanguage(other.Name) && language.Primary(other.Language) != language.Primary(style.Language) {
			return fmt.Errorf("style %s is in the language %s, and %s, with which it would share a model, in %s: give another train.group",
				style.Name, style.Language, other.Name, other.Language)
		}
	}
	return err
}

// ForTexts is a style with its defaults, which need not exist: then it has the language of the texts.
func (svc *Service) ForTexts(ctx context.Context, name string, texts []string) (schemas.Style, error) {
	style, err := svc.Get(ctx, name)
	if !svc.HasLanguage(name) {
		style.Language = cmp.Or(svc.Language, language.Detect(texts))
	}
	return style, err
}

// SynthesisEnd says why a style's synthesis is over, or nothing while it is not, or is off.
func SynthesisEnd(last schemas.Synthesis, target, collected int) string {
	switch {
	case target > 0 && last.Written >= target:
		return fmt.Sprintf("synthesis for style %s has reached its target of %d sentences", last.Style, target)
	case target > 0 && synthesize.Dry(last, target, collected) && collected == 0:
		return fmt.Sprintf("synthesis for style %s has none of the author's sentences to show the teacher: ingest some, as imported pairs are not shown", last.Style)
	case target > 0 && synthesize.Dry(last, target, collected):
		return fmt.Sprintf("synthesis for style %s has stopped at %d of %d sentences, because its last %d requests gave almost nothing new: "+
			"ingest more of the author's, or set another target to try again", last.Style, last.Written, target, last.Barren)
	}
	return ""
}
