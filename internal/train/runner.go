package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/idiolect/idiolect/internal/config"
	"github.com/idiolect/idiolect/internal/eval"
	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/inference"
	"github.com/idiolect/idiolect/internal/model"
	"github.com/idiolect/idiolect/internal/model/assets"
	"github.com/idiolect/idiolect/internal/model/checkpoints"
	"github.com/idiolect/idiolect/internal/model/pytorch"
	"github.com/idiolect/idiolect/internal/restyle"
	"github.com/idiolect/idiolect/internal/state"
	"github.com/idiolect/idiolect/internal/state/dataset"
	"github.com/idiolect/idiolect/internal/state/groups"
	"github.com/idiolect/idiolect/processors/finetune"
	"github.com/idiolect/idiolect/schemas"
)

const (
	mostValidation = 500 // pairs; more would slow a CPU job without changing its figures much
	mostLosses     = 100
	noticeInterval = 2 * time.Second
	diskFullDelay  = 10 * time.Second
	mostSplits     = 32 // so a job fails at its sixth kill
)

// Runner takes a planned checkpoint through the Python trainer, measures the exported model with the code that
// will serve it, and publishes it to the checkpoint store. It is the finetune stage's trainer and examiner.
type Runner struct {
	State   *state.State // training and examining need it, and the checks do not
	Config  config.Config
	Library *model.Library
	Server  *model.Server
	Eval    *eval.Service

	jobState *jobState // of the job that it runs
}

// Check tries the interpreter and the device, and fetches what a job would start from: the checkpoint if it is not zero, or else the base.
func (r Runner) Check(ctx context.Context, base string, from schemas.Checkpoint) error {
	_, err := r.Device(ctx)
	if err == nil {
		if err = r.start(ctx, new(pytorch.Job), base, from); errors.Is(err, checkpoints.ErrDamaged) {
			err = r.start(ctx, new(pytorch.Job), base, schemas.Checkpoint{})
		}
	}
	return err
}

// Device is the one that the settings choose.
func (r Runner) Device(ctx context.Context) (pytorch.Device, error) {
	python, err := r.Library.Trainer(ctx)
	if err != nil {
		return pytorch.Device{}, err
	}
	device, err := python.Device(ctx, r.Config.TrainDevice)
	if device.Unusable != "" {
		slog.Warn("training will take the CPU, because " + device.Unusable)
	}
	return device, err
}

// Rehearse takes a model with random weights through training on that device.
func (r Runner) Rehearse(ctx context.Context, report func(pytorch.Progress)) (_ []pytorch.Finding, err error) {
	python, err := r.Library.Trainer(ctx)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "idiolect-check-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	return python.Check(ctx, r.Config.TrainDevice, dir, report)
}

// start gives a run the folders of the weights that it begins with.
func (r Runner) start(ctx context.Context, run *pytorch.Job, base string, from schemas.Checkpoint) (err error) {
	switch run.Parent = ""; {
	case from.ID == "":
		if run.Base, err = r.Library.Cache.Model(ctx, base, assets.Safetensors); err == nil {
			_, err = inference.TakesAdapter(run.Base)
		}
	case model.IsAdapter(from):
		if run.Parent, err = r.Library.Store.Verify(ctx, from, false); err == nil {
			run.Base, err = r.Library.BaseOf(ctx, from, run.Parent)
		}
		if errors.Is(err, inference.ErrOtherBase) {
			err = fmt.Errorf("the base of checkpoint %s is %w: %w", from.ID, checkpoints.ErrDamaged, err)
		}
	default:
		run.Base, err = r.Library.Store.Verify(ctx, from, true)
		run.Base = filepath.Join(run.Base, checkpoints.Weights)
	}
	return err
}

// Train implements the finetune stage's trainer. A store that is down or full pauses the stage.
func (r Runner) Train(ctx context.Context, job schemas.Job, planned, from schemas.Checkpoint, data finetune.Data) (_ schemas.Checkpoint, err error) {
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
	}
	if err := r.Library.Runtime(ctx); err != nil {
		return planned, err
	}
	python, err := r.Library.Trainer(ctx)
	if err != nil {
		return planned, err
	}
	run := pytorch.Job{
		Kind: planned.Kind, Device: cmp.Or(job.Device, r.Config.TrainDevice), Seed: int64(job.Sequence),
		New: examples(planned, r.masked(data.New)), WorkDir: filepath.Join(dir, "state"), OutDir: filepath.Join(dir, "out"),
	}
	laid := laidOut{fresh: len(run.New)}
	if planned.Kind == schemas.KindGenerator {
		if laid, err = r.layOut(&run, planned, data); err != nil {
			return planned, err
		}
		run.Epochs, run.LearningRate, run.BatchSize = cmp.Or(job.Epochs, r.Config.TrainEpochs), r.Config.TrainLearningRate, r.Config.TrainBatchSize
		planned.Beams, run.Precision, run.ExtendVocabulary = r.Config.TrainBeams, r.Config.TrainPrecision, job.ExtendVocabulary
	} else {
		run.New, run.Validation = endedAlike(run.New), endedAlike(examples(planned, r.masked(sample(data.Validation, mostValidation))))
	}
	style := r.State.Styles.Known(groups.Of(planned)[0])
	planned.Base = cmp.Or(planned.Base, groups.NextBase(schemas.Checkpoint{}, style)) // an earlier release's job may name none
	report := r.reporter(ctx, planned)
	if err = r.start(ctx, &run, planned.Base, from); errors.Is(err, checkpoints.ErrDamaged) {
		report(pytorch.Progress{Message: fmt.Sprintf("starting over from %s, on all pairs, because %v", planned.Base, err)})
		from, run.New, run.Earlier = schemas.Checkpoint{}, append(run.Earlier, run.New...), nil
		run.NewFiles, run.EarlierFiles, laid.fresh = append(run.EarlierFiles, run.NewFiles...), nil, laid.fresh+laid.earlier
		err = r.start(ctx, &run, planned.Base, from)
	}
	if err != nil {
		return planned, err
	}
	var negatives []string
	if planned.Kind == schemas.KindGenerator && r.Config.TrainContrastive > 0 {
		if negatives, err = r.contrast(ctx, python, &run, planned, from, report); err != nil {
			return planned, err
		}
	}
	var losses dataset.Sample[float64]
	result, err := fit(ctx, python, run, func(p pytorch.Progress) {
		if report(p); p.Step > 0 {
			losses.Add(p.Loss)
		}
	})
	if err != nil {
		return planned, err
	}
	describe(&planned, from, run, laid.fresh, result)
	planned.Losses = sample(losses.Items, mostLosses)
	if planned.Kind == schemas.KindGenerator {
		planned.Settings["origins"] = r.Config.Mix().String()
		planned.Settings["contrastive"], planned.Settings["negatives"] = fmt.Sprint(run.Contrastive), strings.Join(negatives, ",")
		r.Library.RecordCheck(style, &planned)
		if err := restyle.WriteFamiliar(run.OutDir, laid.texts.Items); err != nil {
			return planned, err
		}
	} else {
		if err := calibrate(ctx, run, data.Collected, &planned); err != nil {
			return planned, fmt.Errorf("the exported classifier does not work: %w", err)
		}
	}
	return r.Library.Store.Publish(ctx, run.OutDir, planned)
}

// fit resumes a trainer that was killed, with smaller batches.
func fit(ctx context.Context, python pytorch.Trainer, run pytorch.Job, report func(pytorch.Progress)) (pytorch.Result, error) {
	if err := os.RemoveAll(run.OutDir); err != nil {
		return pytorch.Result{}, err
	}
	result, err := python.Run(ctx, run, report)
	for run.Splits = 2; errors.Is(err, pytorch.ErrKilled) && run.Splits <= mostSplits; run.Splits *= 2 {
		report(pytorch.Progress{Message: fmt.Sprintf("%v: resuming with each batch in %d parts", pytorch.ErrKilled, run.Splits)})
		result, err = python.Run(ctx, run, report)
	}
	return result, err
}

func (r Runner) reporter(ctx context.Context, planned schemas.Checkpoint) func(pytorch.Progress) {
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
		r.State.Notices.Publish(ctx, notice)
	}
}

func describe(checkpoint *schemas.Checkpoint, from schemas.Checkpoint, run pytorch.Job, newPairs int, result pytorch.Result) {
	checkpoint.Settings = map[string]string{model.Retention: model.Automatic}
	for name, value := range map[string]any{
		"device": result.Device, "epochs": result.Epochs, "steps": result.Steps, "batch_size": result.BatchSize, "batch_parts": result.Splits,
		"learning_rate": result.LearningRate, "seed": run.Seed, "examples": result.Examples, "skipped": result.Skipped,
		"new_pairs": newPairs, "resumed_at_step": result.ResumedAt, "started_from": cmp.Or(from.ID, checkpoint.Base),
	} {
		checkpoint.Settings[name] = fmt.Sprint(value)
	}
	checkpoint.Scores = map[string]float64{"train_loss": result.TrainLoss, "train_seconds": result.Seconds}
	if len(run.Validation) > 0 {
		checkpoint.Scores["validation_loss"] = result.ValidationLoss
		checkpoint.Scores["validation_pairs"] = float64(len(run.Validation))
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
