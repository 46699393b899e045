package app

import (
	"cmp"
	"context"
	"fmt"
	"reflect"

	"github.com/idiolect/idiolect/internal/state/groups"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/internal/text/language"
	"github.com/idiolect/idiolect/schemas"
)

// style is a style with its defaults filled in. It asks the broker only until it has seen the style's language.
func (a *App) style(ctx context.Context, name string) (schemas.Style, error) {
	if a.State.Styles.HasLanguage(name) {
		return a.State.Styles.Known(name), nil
	}
	return a.State.Styles.Style(ctx, name)
}

// eachStyle visits the styles that have text, or else one that a new style would be like.
func (a *App) eachStyle(visit func(schemas.Style) error) error {
	names := a.State.Styles.WithLanguage()
	if len(names) == 0 {
		names = []string{""}
	}
	for _, name := range names {
		if err := visit(a.State.Styles.Known(name)); err != nil {
			return err
		}
	}
	return nil
}

// changeStyle publishes a style if the change makes it new or different, and reports whether it did.
func (a *App) changeStyle(ctx context.Context, name string, change func(*schemas.Style) error) (bool, error) {
	if err := schemas.CheckStyle(name); err != nil {
		return false, err
	}
	declared, err := a.State.Styles.Declared(ctx)
	if err != nil {
		return false, err
	}
	style := declared[name]
	style.Name = name
	if err := change(&style); err != nil || reflect.DeepEqual(style, declared[name]) {
		return false, err
	}
	if err := topics.Styles.Publish(ctx, a.Kafka, style); err != nil {
		return false, err
	}
	return true, a.State.Styles.Sync(ctx)
}

// settleLanguage gives a style a language if it has none.
func (a *App) settleLanguage(ctx context.Context, name string, texts []string) (err error) {
	if !a.State.Styles.HasLanguage(name) {
		_, err = a.changeStyle(ctx, name, func(style *schemas.Style) error {
			style.Language = cmp.Or(style.Language, a.config.StyleLanguage, language.Detect(texts))
			return nil
		})
	}
	return err
}

// declareStyle publishes a new style, or the settings that the user has given for a known one. The texts are what is about to be added.
func (a *App) declareStyle(ctx context.Context, name string, texts []string) error {
	c := a.config
	changed, err := a.changeStyle(ctx, name, func(style *schemas.Style) error {
		if c.Given("train.threshold") {
			style.Threshold = new(int64(c.TrainThreshold))
		}
		if c.Given("train.base") {
			style.Base = c.TrainBase
		}
		if c.Given("train.extend_vocabulary") {
			style.ExtendVocabulary = c.TrainExtendVocabulary
		}
		if c.Given("train.classifier") {
			style.ClassifierBase = c.TrainClassifier
		}
		if c.Given("synthesize.target") {
			style.SynthesisTarget = new(int64(c.SynthesizeTarget))
		}
		if c.TrainGroup != "" && !a.service { // up would put every style in it
			style.Group = c.TrainGroup
		}
		if err := a.chooseLanguage(ctx, style, texts); err != nil {
			return err
		}
		return a.checkGroup(ctx, *style)
	})
	if changed && err == nil && c.SynthesizeTarget > 0 {
		err = topics.SynthesisRequests.Publish(ctx, a.Kafka, schemas.SynthesisRequest{Style: name})
	}
	return err
}

// chooseLanguage lets a style's language change only while it has no text, whose vectors would be of another embedder.
func (a *App) chooseLanguage(ctx context.Context, style *schemas.Style, texts []string) error {
	chosen := cmp.Or(a.config.StyleLanguage, language.Detect(texts))
	if len(texts) == 0 || chosen == style.Language {
		return nil
	}
	if style.Language != "" {
		styles, _, err := a.ledger(ctx)
		if err != nil {
			return err
		}
		if s := styles[style.Name]; s.Sentences+s.Pairs > 0 && a.config.StyleLanguage == "" {
			return nil
		} else if s.Sentences+s.Pairs > 0 {
			return fmt.Errorf("style %s has text in the language %s, and style.language is %s: unset it, use another style, or run `idiolect forget --style %[1]s` first",
				style.Name, style.Language, chosen)
		}
	}
	style.Language = chosen
	return nil
}

// checkGroup keeps a model to one language.
func (a *App) checkGroup(ctx context.Context, style schemas.Style) error {
	others, err := a.State.Styles.Sharing(ctx, groups.ModelOf(style))
	for _, other := range others {
		if other.Name != style.Name && style.Language != "" && a.State.Styles.HasLanguage(other.Name) && language.Primary(other.Language) != language.Primary(style.Language) {
			return fmt.Errorf("style %s is in the language %s, and %s, with which it would share a model, in %s: give another train.group",
				style.Name, style.Language, other.Name, other.Language)
		}
	}
	return err
}

// redeclareStyles lets a setting given to up replace one that an earlier command gave.
func (a *App) redeclareStyles(ctx context.Context) error {
	declared, err := a.State.Styles.Declared(ctx)
	if err != nil {
		return err
	}
	for name := range declared {
		if err := a.declareStyle(ctx, name, nil); err != nil {
			return err
		}
	}
	return nil
}
