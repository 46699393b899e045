package app

import (
	"cmp"
	"context"
	"io"

	"github.com/idiolect/idiolect/internal/assets"
	"github.com/idiolect/idiolect/internal/config"
	"github.com/idiolect/idiolect/internal/groups"
	"github.com/idiolect/idiolect/internal/language"
	"github.com/idiolect/idiolect/schemas"
)

// CheckTrainer finds what would stop a style's training in this process, before a teacher is paid.
// It has nothing to check when another process does the training.
func (a *App) CheckTrainer(ctx context.Context, name string) error {
	if elsewhere, err := a.runsElsewhere(ctx, "finetune"); elsewhere || err != nil {
		return err
	}
	style, err := a.State.Styles.Style(ctx, name)
	if err != nil {
		return err
	}
	served, err := a.State.Jobs.Served(ctx, groups.ModelOf(style))
	if err != nil {
		return err
	}
	base := cmp.Or(a.config.TrainBase, served.Base, style.Base)
	if base != served.Base {
		served = schemas.Checkpoint{}
	}
	return a.checkTraining(ctx, base, served, style.ClassifierBase)
}

func (a *App) checkTraining(ctx context.Context, base string, from schemas.Checkpoint, classifier string) error {
	if err := a.store.Check(ctx); err != nil {
		return err
	}
	if err := a.training().Check(ctx, base, from); err != nil {
		return err
	}
	_, err := a.cache.Model(ctx, classifier, assets.Safetensors)
	return err
}

// Setup fetches everything that the settings call for, and returns the folder it is in.
func Setup(ctx context.Context, home string, settings config.Config, progress io.Writer) (string, error) {
	a, err := offline(home, settings, progress)
	if err != nil {
		return "", err
	}
	style := schemas.Style{Language: cmp.Or(settings.StyleLanguage, language.English)}
	usual := language.Of(style.Language)
	if _, err = a.Gate(ctx, style); err == nil {
		err = a.checkTraining(ctx, cmp.Or(settings.TrainBase, usual.Base), schemas.Checkpoint{}, cmp.Or(settings.TrainClassifier, usual.Classifier))
	}
	if err == nil && a.endpoint() == "" {
		_, _, err = a.locateTeacher(ctx, cmp.Or(settings.LLMModel, usual.Teacher))
	}
	return a.cache.Dir, cmp.Or(err, a.Close())
}
