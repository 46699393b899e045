package train

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/idiolect/idiolect/internal/config"
	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/model"
	"github.com/idiolect/idiolect/internal/state/groups"
	"github.com/idiolect/idiolect/schemas"
)

// steps are what a job has done for it: all that reads the stream or runs a model.
type steps interface {
	// survey looks at the job's pairs. The earlier ones lie within the seen spans.
	survey(ctx context.Context, seen []schemas.Span) (survey, error)
	// inUse returns a model's promoted checkpoint of a kind, which may be zero, and whether it has learnt forgotten text.
	inUse(ctx context.Context, model, kind string) (_ schemas.Checkpoint, tainted bool, _ error)
	// These train a planned checkpoint, or resume that, and fill in its id, files, settings and scores. From may be zero.
	classifier(ctx context.Context, planned schemas.Checkpoint, pairs *stock) (schemas.Checkpoint, error)
	generator(ctx context.Context, planned, from schemas.Checkpoint, pairs lessons) (schemas.Checkpoint, error)
	// examine scores a generator as it would be served. The classifier may be zero.
	examine(ctx context.Context, generator, classifier schemas.Checkpoint, pairs *stock) (marks, error)
}

// run is a job from top to bottom: the pairs, each style's classifier, the generator, and its verdict.
// The classifiers come first, since they judge the generator. It fails only on an outage, which does not end the job.
func run(ctx context.Context, job schemas.Job, recipe config.Train, do steps) (events []schemas.Event, _ error) {
	generator, styles := plan(job), groups.OfJob(job)
	end := func(err error) ([]schemas.Event, error) {
		if fault.Passes(err) {
			return nil, err
		}
		return append(events, conclude(generator, err)), nil
	}

	served, tainted, err := do.inUse(ctx, job.Model, schemas.KindGenerator)
	if err != nil {
		return nil, err
	} else if served.ID != job.Parent {
		generator.Status, generator.Reason = schemas.StatusDeclined, "its parent is no longer the served checkpoint"
		return end(nil)
	}
	pairs, err := do.survey(ctx, served.Data)
	if err != nil {
		return end(err)
	}

	classifiers := map[string]schemas.Checkpoint{}
	for _, own := range pairs.stocks {
		classifier, tainted, err := do.inUse(ctx, own.style, schemas.KindClassifier)
		if err != nil {
			return nil, err
		} else if classifier.ID != "" && !tainted {
			classifiers[own.style] = classifier
			if len(styles) > 1 && groups.Has(served, own.style) && own.fresh == 0 && !own.retracted { // it would come out the same
				continue
			}
		}
		if !own.suitsClassifier() {
			continue
		}
		classifier = plan(job)
		classifier.Model, classifier.Styles, classifier.Kind, classifier.Base = own.style, nil, schemas.KindClassifier, job.ClassifierBase
		if classifier, err = do.classifier(ctx, classifier, own); fault.Passes(err) || ctx.Err() != nil {
			return nil, cmp.Or(err, ctx.Err())
		}
		if events = append(events, conclude(classifier, err)); err == nil {
			classifiers[own.style] = classifier
		}
	}
	if len(classifiers) == len(styles) {
		generator.Candidates = recipe.TrainCandidates
	}

	from, rival := served, served // what it continues, and what it must not be worse than
	switch left := slices.DeleteFunc(slices.Clone(groups.Of(served)), func(style string) bool { return slices.Contains(styles, style) }); {
	case len(left) > 0:
		from, rival, generator.Reason = schemas.Checkpoint{}, schemas.Checkpoint{}, "the checkpoint before it had learnt a style that has left: "+strings.Join(left, ", ")
	case tainted:
		from, rival, generator.Reason = schemas.Checkpoint{}, schemas.Checkpoint{}, "the checkpoint before it had learnt from forgotten sentences"
	case served.Base != job.Base, slices.ContainsFunc(pairs.stocks, func(own *stock) bool { return own.retracted && groups.Has(served, own.style) }):
		from = schemas.Checkpoint{} // weights cannot unlearn a pair
	}
	afresh := from.ID == "" || !slices.Equal(from.Styles, job.Styles) // a new style must not crowd the others out
	if generator, err = do.generator(ctx, generator, from, pairs.lessons(afresh)); err != nil {
		return end(err)
	}

	// Each style is one more chance to decline by luck.
	rule := rule{recipe.PromoteMinPairs, 1 - (1-recipe.PromoteConfidence)/float64(max(1, len(groups.Of(rival))))}
	var verdicts []verdict
	for _, own := range pairs.stocks {
		if own.distilled > 0 {
			generator.Settings[groups.Distilled] = fmt.Sprint(own.distilled)
		}
		now, err := do.examine(ctx, generator, classifiers[own.style], own)
		if err != nil {
			return end(fmt.Errorf("the exported generator does not work: %w", err))
		}
		v := rule.alone(own.style, now, rival.ID == job.Parent)
		if !v.declined && groups.Has(rival, own.style) {
			if before, err := do.examine(ctx, rival, classifiers[own.style], own); fault.Passes(err) {
				return nil, err
			} else if err != nil {
				v.reason = "the served checkpoint does not work: " + err.Error()
			} else if own.distilled > 0 && model.IsAdapter(rival) {
				rule.trade(&v, now, before)
			} else {
				rule.compare(&v, now, before, rival)
			}
		}
		verdicts = append(verdicts, v)
	}
	record(&generator, verdicts)
	return end(nil)
}

// plan is the job's generator.
func plan(job schemas.Job) schemas.Checkpoint {
	return schemas.Checkpoint{
		Model: job.Model, Styles: job.Styles, Kind: schemas.KindGenerator, Job: job.ID, Parent: job.Parent, Base: job.Base,
		Data: job.Data, Pairs: job.Pairs, Digest: job.Digest, At: time.Now().UnixMilli(),
	}
}

func conclude(checkpoint schemas.Checkpoint, err error) schemas.Checkpoint {
	checkpoint.Status, checkpoint.At = cmp.Or(checkpoint.Status, schemas.StatusPromoted), time.Now().UnixMilli()
	if err != nil {
		checkpoint.Status, checkpoint.Reason = schemas.StatusFailed, strings.ToValidUTF8(err.Error(), "?")
	}
	return checkpoint
}
