package learn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/idiolect/idiolect/internal/assets"
	"github.com/idiolect/idiolect/internal/inference"
	"github.com/idiolect/idiolect/internal/model"
	"github.com/idiolect/idiolect/internal/text/corpus"
	"github.com/idiolect/idiolect/internal/text/language"
	"github.com/idiolect/idiolect/schemas"
)

// Distill has a style's adapter rewrite plain sentences, and a compact student trained on those and the style's other pairs.
// An empty base is the language's. It reports how many sentences were written and changed before the job starts.
func (svc *Service) Distill(ctx context.Context, name, base string, plain []corpus.Row, report func(written, changed int)) (none schemas.Checkpoint, _ error) {
	adapter, err := svc.newestAdapter(ctx, name)
	if err != nil {
		return none, err
	}
	style, err := svc.Styles.Style(ctx, name)
	if err != nil {
		return none, err
	} else if len(adapter.Styles) > 0 || cmp.Or(style.Group, name) != name {
		return none, fmt.Errorf("style %s shares its model with a group: take it out with `idiolect train --style %[1]s --set train.group=%[1]s`", name)
	}
	if folder, own := assets.Folder(base); own {
		base = folder
	}
	trainer := *svc.Train
	trainer.Asked.Base = cmp.Or(base, language.Of(style.Language).Compact)
	if dir, err := svc.Library.Cache.Model(ctx, trainer.Asked.Base, assets.Safetensors); err != nil {
		return none, err
	} else if large, _ := inference.TakesAdapter(dir); large {
		return none, fmt.Errorf("%s takes an adapter: name a BART, T5 or mT5 model with --base", base)
	} else if err := trainer.Ready(ctx, name); err != nil {
		return none, err
	}
	gpu, err := trainer.GPU(ctx)
	if err != nil {
		return none, err
	}
	trial, err := svc.Server.OpenTrial(ctx, name, adapter.ID, gpu)
	if err != nil {
		return none, err
	}
	written, changed, err := svc.Forward.Distill(ctx, name, trial, plain)
	if err = errors.Join(err, trial.Close()); err != nil {
		return none, err
	}
	report(written, changed)
	return trainer.Now(ctx, name, false)
}

// newestAdapter is the served one, or the one that a compact student has replaced.
func (svc *Service) newestAdapter(ctx context.Context, style string) (schemas.Checkpoint, error) {
	served, err := svc.Train.Catalog.Generator(ctx, style, "")
	if err != nil {
		return served, err
	}
	for _, k := range slices.Backward(svc.Jobs.Promoted(served.Model, schemas.KindGenerator)) {
		if model.IsAdapter(k) {
			return k, nil
		}
	}
	return served, fmt.Errorf("style %s has no adapter to learn from: `idiolect train --style %[1]s --set train.base=%s` makes one", style, language.Of(svc.Styles.Known(style).Language).Teacher)
}
