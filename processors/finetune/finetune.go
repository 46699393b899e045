// Package finetune runs a job: it trains each style's classifier and the model's generator, and decides whether that is served.
package finetune

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"time"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/state/groups"
	"github.com/idiolect/idiolect/internal/state/origins"
	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/schemas"
)

// thinnedEvery is the pairs among which enough sentences are held out to calibrate on. A style with more gives a share of its own.
const thinnedEvery = 100_000

// Processor is the finetune stage.
type Processor struct {
	Jobs interface {
		// Ending returns the event that ended a job, if one has.
		Ending(ctx context.Context, job schemas.Job) (schemas.Checkpoint, bool, error)
		// Served returns a model's promoted generator, which is zero if there is none.
		Served(ctx context.Context, model string) (schemas.Checkpoint, error)
		// Promoted lists a model's checkpoints of a kind, the one in use last.
		Promoted(model, kind string) []schemas.Checkpoint
	}
	// Walk goes through exactly the job's pairs, anew at each call, so that a job never holds them all. The earlier ones lie within the
	// seen spans, and the retractions are of such pairs.
	Walk func(ctx context.Context, job schemas.Job, seen []schemas.Span) (walk func(visit func(pair schemas.Pair, earlier bool)) error, retractions []schemas.Pair, err error)
	// Sentences returns those of a style's current sentences whose text is wanted.
	Sentences func(ctx context.Context, style string, wanted func(string) bool) ([]schemas.Sentence, error)
	// Tainted reports whether a checkpoint, which may be zero, may have learnt from forgotten text.
	Tainted func(context.Context, schemas.Checkpoint) (bool, error)
	Trainer interface {
		// Train fills in a planned checkpoint's id, base, files, settings and scores. It continues
		// from the given checkpoint unless that is zero, and resumes where an earlier call stopped.
		Train(ctx context.Context, job schemas.Job, planned, from schemas.Checkpoint, data Data) (schemas.Checkpoint, error)
	}
	Examiner interface {
		// Examine restyles held-out pairs as a generator would be served, and scores that with a classifier, unless it is zero.
		Examine(ctx context.Context, style string, generator, classifier schemas.Checkpoint, heldOut []schemas.Pair) (Marks, error)
	}

	Mix        origins.Mix // how much the generator sees of each origin
	Candidates int         // the rewrites that new generators rerank
	MinPairs   int         // the fewest held-out pairs that a comparison is trusted on
	Confidence float64     // a generator is declined if it is worse in more than this share of the resamples
}

// Process emits the job's checkpoints, then requests that start the next job and synthesis, if they are due.
// A job that cannot be done ends as failed, and is not an error. One that an outage stops does not end.
func (p Processor) Process(ctx context.Context, job schemas.Job) ([]schemas.Event, error) {
	if err := check(job); err != nil {
		return nil, fault.Permanent(err)
	}
	next := []schemas.Event{schemas.TrainingRequest{Model: job.Model}}
	for _, style := range groups.OfJob(job) {
		next = append(next, schemas.SynthesisRequest{Style: style})
	}
	if _, ended, err := p.Jobs.Ending(ctx, job); err != nil || ended {
		return next, err
	}
	parent, err := p.Jobs.Served(ctx, job.Model)
	if err != nil {
		return nil, err
	}
	var events []schemas.Event
	if parent.ID == job.Parent {
		if events, err = p.run(ctx, job, parent); err != nil {
			return nil, err
		}
	} else {
		stale := plan(job)
		stale.Status, stale.Reason = schemas.StatusDeclined, "its parent is no longer the served checkpoint"
		events = []schemas.Event{stale}
	}
	return append(events, next...), ctx.Err() // an interrupted job has not failed: it resumes
}

func check(job schemas.Job) error {
	for _, name := range append([]string{job.Model}, job.Styles...) {
		if err := schemas.CheckStyle(name); err != nil {
			return err
		}
	}
	if job.ID != fmt.Sprintf("%s-%04d", job.Model, job.Sequence) {
		return fmt.Errorf("job id %q is not its model and sequence number", job.ID)
	}
	return nil
}

// run trains the classifiers first: they judge the generator, and are there for whoever sees the job end.
func (p Processor) run(ctx context.Context, job schemas.Job, served schemas.Checkpoint) (events []schemas.Event, _ error) {
	generator, styles := plan(job), groups.OfJob(job)
	pairs, retractions, err := p.survey(ctx, job, served.Data)
	if err == nil && pairs.empty() {
		err = errors.New("there are no pairs to train on: ingest sentences or import pairs first")
	}
	if fault.Passes(err) {
		return nil, err
	} else if err != nil {
		return []schemas.Event{conclude(generator, err)}, nil
	}
	judges := map[string]schemas.Checkpoint{}
	for _, style := range styles {
		judge, withdrawn := last(p.Jobs.Promoted(style, schemas.KindClassifier)), of(style, retractions)
		if tainted, err := p.Tainted(ctx, judge); err != nil {
			return nil, err
		} else if tainted {
			judge = schemas.Checkpoint{}
		}
		// In a group, a style whose pairs have not changed keeps its classifier.
		unchanged := len(styles) > 1 && judge.ID != "" && groups.Has(served, style) && pairs.of[style].fresh+len(withdrawn) == 0
		if data, enough := pairs.classifierData(style); enough && !unchanged {
			classifier, err := p.classifier(ctx, job, style, pairs.of[style].pairs, data)
			if fault.Passes(err) || ctx.Err() != nil {
				return nil, cmp.Or(err, ctx.Err())
			}
			if events = append(events, conclude(classifier, err)); err == nil {
				judge = classifier
			}
		}
		if judge.ID != "" {
			judges[style] = judge
		}
	}
	if len(judges) == len(styles) {
		generator.Candidates = p.Candidates
	}

	tainted, err := p.Tainted(ctx, served)
	if err != nil {
		return nil, err
	}
	from := served
	retractions = slices.DeleteFunc(retractions, func(r schemas.Pair) bool { return !groups.Has(served, r.Style) })
	switch left := slices.DeleteFunc(slices.Clone(groups.Of(served)), func(style string) bool { return slices.Contains(styles, style) }); {
	case len(left) > 0:
		from, served, generator.Reason = schemas.Checkpoint{}, schemas.Checkpoint{}, "the checkpoint before it had learnt a style that has left: "+strings.Join(left, ", ")
	case tainted:
		from, served, generator.Reason = schemas.Checkpoint{}, schemas.Checkpoint{}, "the checkpoint before it had learnt from forgotten sentences"
	case served.Base != job.Base || len(retractions) > 0: // weights cannot unlearn a pair
		from = schemas.Checkpoint{}
	}
	data := pairs.generatorData(from.ID == "" || !slices.Equal(from.Styles, job.Styles)) // a new style must not crowd the others out
	if generator, err = p.Trainer.Train(ctx, job, generator, from, data); err == nil {
		generator, err = p.decide(ctx, generator, served, judges, data.Validation)
	}
	if fault.Passes(err) {
		return nil, err
	}
	return append(events, conclude(generator, err)), nil
}

func (p Processor) survey(ctx context.Context, job schemas.Job, seen []schemas.Span) (s survey, retractions []schemas.Pair, err error) {
	walk, retractions, err := p.Walk(ctx, job, seen)
	if err == nil {
		s, err = newSurvey(walk, groups.OfJob(job), p.Mix)
	}
	return s, retractions, err
}

// of returns the pairs of one style.
func of(style string, pairs []schemas.Pair) []schemas.Pair {
	return slices.DeleteFunc(slices.Clone(pairs), func(pair schemas.Pair) bool { return pair.Style != style })
}

// classifier is calibrated on sentences as they were collected. Those that earlier classifiers let through would make each stricter than the last.
func (p Processor) classifier(ctx context.Context, job schemas.Job, style string, pairs int, data Data) (schemas.Checkpoint, error) {
	planned := plan(job)
	planned.Model, planned.Styles, planned.Kind, planned.Base = style, nil, schemas.KindClassifier, job.ClassifierBase
	sentences, err := p.Sentences(ctx, style, func(text string) bool {
		return prose.HeldOut(text) && crc32.ChecksumIEEE([]byte(text))%uint32(1+pairs/thinnedEvery) == 0
	})
	if err != nil {
		return planned, err
	}
	for _, s := range sentences {
		if !s.Synthetic {
			data.Collected = append(data.Collected, prose.Plain(s.Text))
		}
	}
	for _, pair := range data.Validation {
		if origins.Of(pair.Origin).Direct {
			data.Collected = append(data.Collected, pair.Stylized)
		}
	}
	return p.Trainer.Train(ctx, job, planned, schemas.Checkpoint{}, data)
}

func last(checkpoints []schemas.Checkpoint) schemas.Checkpoint {
	if len(checkpoints) == 0 {
		return schemas.Checkpoint{}
	}
	return checkpoints[len(checkpoints)-1]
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
