package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/idiolect/idiolect/internal/assets"
	"github.com/idiolect/idiolect/internal/config"
	"github.com/idiolect/idiolect/internal/inference"
	"github.com/idiolect/idiolect/internal/model"
	"github.com/idiolect/idiolect/internal/model/checkpoints"
	"github.com/idiolect/idiolect/internal/model/pytorch"
	"github.com/idiolect/idiolect/schemas"
)

// Trainer is the Python trainer as the settings choose it. It needs no Kafka.
type Trainer struct {
	Library  *model.Library
	Settings config.Train
}

// Check tries the interpreter and the device, and fetches what a job would start from: the checkpoint if it is not zero, or else the base.
func (t Trainer) Check(ctx context.Context, base string, from schemas.Checkpoint) error {
	_, err := t.Device(ctx)
	if err == nil {
		if err = t.start(ctx, new(pytorch.Job), base, from); errors.Is(err, checkpoints.ErrDamaged) {
			err = t.start(ctx, new(pytorch.Job), base, schemas.Checkpoint{})
		}
	}
	return err
}

// Device is the one that the settings choose.
func (t Trainer) Device(ctx context.Context) (pytorch.Device, error) {
	python, err := t.Library.Trainer(ctx)
	if err != nil {
		return pytorch.Device{}, err
	}
	device, err := python.Device(ctx, t.Settings.TrainDevice)
	if device.Unusable != "" {
		slog.Warn("training will take the CPU, because " + device.Unusable)
	}
	return device, err
}

// start gives a run the folders of the weights that it begins with.
func (t Trainer) start(ctx context.Context, run *pytorch.Job, base string, from schemas.Checkpoint) (err error) {
	switch run.Parent = ""; {
	case from.ID == "":
		if run.Base, err = t.Library.Cache.Model(ctx, base, assets.Safetensors); err == nil {
			_, err = inference.TakesAdapter(run.Base)
		}
	case model.IsAdapter(from):
		if run.Parent, err = t.Library.Store.Verify(ctx, from, false); err == nil {
			run.Base, err = t.Library.BaseOf(ctx, from, run.Parent)
		}
		if errors.Is(err, inference.ErrOtherBase) {
			err = fmt.Errorf("the base of checkpoint %s is %w: %w", from.ID, checkpoints.ErrDamaged, err)
		}
	default:
		run.Base, err = t.Library.Store.Verify(ctx, from, true)
		run.Base = filepath.Join(run.Base, checkpoints.Weights)
	}
	return err
}

// fit resumes a trainer that was killed, with smaller batches.
func (t Trainer) fit(ctx context.Context, run pytorch.Job, report func(pytorch.Progress)) (pytorch.Result, error) {
	python, err := t.Library.Trainer(ctx)
	if err = cmp.Or(err, os.RemoveAll(run.OutDir)); err != nil {
		return pytorch.Result{}, err
	}
	result, err := python.Run(ctx, run, report)
	for run.Splits = 2; errors.Is(err, pytorch.ErrKilled) && run.Splits <= mostSplits; run.Splits *= 2 {
		report(pytorch.Progress{Message: fmt.Sprintf("%v: resuming with each batch in %d parts", pytorch.ErrKilled, run.Splits)})
		result, err = python.Run(ctx, run, report)
	}
	return result, err
}
