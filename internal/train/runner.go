package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"syscall"
	"time"

	"github.com/idiolect/idiolect/internal/assets"
	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/inference"
	"github.com/idiolect/idiolect/internal/model"
	"github.com/idiolect/idiolect/internal/model/pytorch"
	"github.com/idiolect/idiolect/internal/state/dataset"
	"github.com/idiolect/idiolect/internal/state/groups"
	"github.com/idiolect/idiolect/schemas"
)

const (
	mostValidation = 500 // pairs; more would slow a CPU job without changing its figures much
	mostLosses     = 100
	noticeInterval = 2 * time.Second
	diskFullDelay  = 10 * time.Second
	mostSplits     = 32 // so a job fails at its sixth kill
)

// runner does a job's steps. Its settings are the job's recipe.
type runner struct {
	Service
	job schemas.Job
	gpu string // the kind that it has trained on, if any
}

func (r *runner) survey(ctx context.Context, seen []schemas.Span) (survey, error) {
	walk, retractions, err := r.Pairs.Walk(ctx, r.job, seen)
	if err = cmp.Or(err, r.Styles.Sync(ctx)); err != nil {
		return survey{}, err
	}
	compact := false
	if err := walk(func(pair schemas.Pair, _ bool) { compact = compact || pair.Origin == schemas.OriginDistilled }); err != nil {
		return survey{}, err
	} else if compact { // or it makes no difference
		dir, err := r.Library.Cache.Model(ctx, r.job.Base, assets.Safetensors)
		if err != nil {
			return survey{}, err
		}
		large, _ := inference.TakesAdapter(dir)
		compact = !large
	}
	return newSurvey(walk, retractions, groups.OfJob(r.job), r.Settings.Mix(), compact)
}

func (r *runner) inUse(ctx context.Context, model, kind string) (schemas.Checkpoint, bool, error) {
	checkpoint, err := r.Catalog.Latest(ctx, model, kind)
	if err != nil {
		return checkpoint, false, err
	}
	tainted, err := r.Catalog.Tainted(ctx, checkpoint)
	return checkpoint, tainted, err
}

// publish has a planned checkpoint made in a folder that outlasts an interruption, and moves it to the store, unless it is there.
// A store that is down or full pauses the stage.
func (r *runner) publish(
	ctx context.Context, planned schemas.Checkpoint, produce func(pytorch.Job, *schemas.Checkpoint, func(pytorch.Progress)) error,
) (_ schemas.Checkpoint, err error) {
	dir, release, err := r.Library.Store.Workspace(ctx, planned)
	if err != nil {
		return planned, err
	}
	defer func() {
		if errors.Is(err, pytorch.ErrDiskFull) || errors.Is(err, syscall.ENOSPC) && !fault.Passes(err) {
			err = fault.Outage(diskFullDelay, fmt.Errorf("cannot train in %s: %w: make room", dir, err))
		}
		release(ctx.Err() != nil || fault.Passes(err))
	}()
	if published, ok, err := r.Library.Store.Find(ctx, planned); ok || err != nil {
		return published, err
	} else if err := r.Library.Runtime(ctx); err != nil {
		return planned, err
	} else if _, err := r.Library.Python(ctx); err != nil { // before a base is fetched for it
		return planned, err
	}
	run := pytorch.Job{Kind: planned.Kind, Device: r.Settings.TrainDevice, Seed: int64(r.job.Sequence), WorkDir: filepath.Join(dir, "state"), OutDir: filepath.Join(dir, "out")}
	if err := produce(run, &planned, r.reporter(ctx, planned)); err != nil {
		return planned, err
	}
	return r.Library.Store.Publish(ctx, run.OutDir, planned)
}

// train fits a run, and describes that in its checkpoint.
func (r *runner) train(ctx context.Context, run pytorch.Job, checkpoint *schemas.Checkpoint, from schemas.Checkpoint, newPairs int, report func(pytorch.Progress)) error {
	var losses dataset.Sample[float64]
	result, err := r.fit(ctx, run, func(p pytorch.Progress) {
		if report(p); p.Step > 0 {
			losses.Add(p.Loss)
		}
	})
	if err != nil {
		return err
	}
	r.gpu = pytorch.GPU(result.Device)
	checkpoint.Losses, checkpoint.Settings = sample(losses.Items, mostLosses), map[string]string{model.Retention: model.Automatic}
	for name, value := range map[string]any{
		"device": result.Device, "epochs": result.Epochs, "steps": result.Steps, "batch_size": result.BatchSize, "batch_parts": result.Splits,
		"learning_rate": result.LearningRate, "seed": run.Seed, "examples": result.Examples, "skipped": result.Skipped,
		"new_pairs": newPairs, "resumed_at_step": result.ResumedAt, "started_from": cmp.Or(from.ID, checkpoint.Base),
	} {
		checkpoint.Settings[name] = fmt.Sprint(value)
	}
	checkpoint.Scores = map[string]float64{"train_loss": result.TrainLoss, "train_seconds": result.Seconds}
	if len(run.Validation) > 0 {
		checkpoint.Scores["validation_loss"], checkpoint.Scores["validation_pairs"] = result.ValidationLoss, float64(len(run.Validation))
	}
	return nil
}

func (r *runner) reporter(ctx context.Context, planned schemas.Checkpoint) func(pytorch.Progress) {
	var last time.Time
	return func(p pytorch.Progress) {
		notice := schemas.Notice{Stage: "finetune", Model: planned.Model, Job: planned.Job, Message: planned.Job + " " + planned.Kind}
		switch {
		case p.Message != "":
			notice.Message += ": " + p.Message
		case p.Steps > 0 && (p.Step == p.Steps || time.Since(last) > noticeInterval):
			notice.Step, notice.Steps, notice.Loss, last = p.Step, p.Steps, p.Loss, time.Now()
		default:
			return
		}
		r.Notices.Publish(ctx, notice)
	}
}

// sample takes at most n items, evenly spaced.
func sample[T any](items []T, n int) []T {
	taken := make([]T, min(n, len(items)))
	for i := range taken {
		taken[i] = items[i*len(items)/len(taken)]
	}
	return taken
}
