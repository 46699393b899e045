package app

import (
	"context"
	"reflect"

	"github.com/idiolect/idiolect/internal/topics"
	"github.com/idiolect/idiolect/schemas"
)

// declareStyle publishes a new style, or the settings that the user has given for a known one.
func (a *App) declareStyle(ctx context.Context, name string) error {
	if err := schemas.CheckStyle(name); err != nil {
		return err
	}
	declared, err := a.State.Styles.Declared(ctx)
	if err != nil {
		return err
	}
	style := orNew(declared, name)
	if a.config.Given("train.threshold") {
		style.Threshold = new(int64(a.config.TrainThreshold))
	}
	if a.config.Given("train.base") {
		style.Base = a.config.TrainBase
	}
	if a.config.Given("train.classifier") {
		style.ClassifierBase = a.config.TrainClassifier
	}
	if reflect.DeepEqual(style, declared[name]) {
		return nil
	}
	return topics.Styles.Publish(ctx, a.Kafka, style)
}

func orNew(declared map[string]schemas.Style, name string) schemas.Style {
	if style, known := declared[name]; known {
		return style
	}
	return schemas.Style{Name: name, Language: "en"}
}

// redeclareStyles lets a setting given to up replace one that an earlier command gave.
func (a *App) redeclareStyles(ctx context.Context) error {
	declared, err := a.State.Styles.Declared(ctx)
	if err != nil {
		return err
	}
	for name := range declared {
		if err := a.declareStyle(ctx, name); err != nil {
			return err
		}
	}
	return nil
}
