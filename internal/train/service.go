// Package train runs training jobs, asks for them and waits for them.
package train

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/idiolect/idiolect/internal/assets"
	"github.com/idiolect/idiolect/internal/config"
	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/model"
	"github.com/idiolect/idiolect/internal/model/pytorch"
	"github.com/idiolect/idiolect/internal/pipeline"
	"github.com/idiolect/idiolect/internal/state"
	"github.com/idiolect/idiolect/internal/state/groups"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/internal/style"
	"github.com/idiolect/idiolect/processors/accumulate"
	"github.com/idiolect/idiolect/processors/finetune"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
)

// Service has models trained, by whichever process runs the finetune stage, and waits for them.
type Service struct {
	Trainer
	Asked   schemas.TrainingRequest // the settings that this process was given
	Protect config.Protect

	Kafka    *streams.Client
	Jobs     *state.Jobs
	Pairs    *state.Pairs
	Notices  *state.Notices
	Server   *model.Server
	Styles   *style.Service
	Catalog  *model.Catalog
	Pipeline *pipeline.Pipeline
}

// Scheduler is the accumulate stage.
func (svc *Service) Scheduler() accumulate.Processor {
	return accumulate.Processor{Styles: svc.Styles, Pairs: svc.Pairs, Jobs: svc.Jobs, Usual: svc.Asked}
}

// Finetune is the finetune stage. It also tells how the job's models came out, but leaves a generator to the command that waits for it.
func (svc *Service) Finetune(ctx context.Context, job schemas.Job) ([]schemas.Event, error) {
	if _, err := svc.Catalog.Prune(ctx, model.Pruning{OnlyAutomatic: true}); err != nil && ctx.Err() == nil {
		slog.Warn("cannot prune old checkpoints, so they stay until the next job", "cause", err)
	}
	r := &runner{Service: *svc, job: job}
	var err error
	if r.Settings, err = svc.Settings.Following(job); err != nil {
		return nil, fault.Permanent(err)
	}
	events, err := finetune.Processor{Jobs: svc.Jobs, Run: func(ctx context.Context, job schemas.Job) ([]schemas.Event, error) {
		return run(ctx, job, r.Settings, r)
	}}.Process(ctx, job)
	for _, event := range events {
		if k, ok := event.(schemas.Checkpoint); ok && err == nil && (svc.Notices.Unheard || k.Kind != schemas.KindGenerator) {
			message := fmt.Sprintf("%s %s %s: %s", k.Job, k.Kind, k.Status, cmp.Or(k.Reason, k.ID))
			svc.Notices.Publish(ctx, schemas.Notice{Stage: "finetune", Model: k.Model, Job: k.Job, Message: message})
		}
	}
	return events, err
}

// Now has a style's model trained on all its styles' pairs, and returns the checkpoint, promoted or declined.
// A job that is under way on those very pairs is waited for, or resumed, in place of a new one.
// Unless again is set, a checkpoint that has seen them all is enough.
func (svc *Service) Now(ctx context.Context, style string, again bool) (ending schemas.Checkpoint, err error) {
	pairs, err := svc.Pairs.Since(ctx, style, nil)
	if err != nil {
		return ending, err
	}
	if pairs == 0 {
		return ending, fmt.Errorf("style %s has no pairs to train on: ingest sentences with --wait, or import pairs; "+
			"`idiolect export rejected --style %[1]s` shows what was turned away", style)
	}
	if err := svc.Styles.Declare(ctx, style, nil); err != nil {
		return ending, err
	}
	model := groups.ModelOf(svc.Styles.Known(style))
	members, err := svc.Scheduler().Members(ctx, model)
	if err != nil {
		return ending, err
	}
	_, _, digest, err := svc.Pairs.Snapshot(ctx, members...)
	if err != nil {
		return ending, err
	}
	request := svc.Asked
	request.Model = model
	job, running, err := svc.Jobs.Last(ctx, model)
	if err != nil {
		return ending, err
	}
	served, err := svc.Jobs.Served(ctx, model)
	if err != nil {
		return ending, err
	}
	last, _, err := svc.Jobs.Ending(ctx, job)
	if err != nil {
		return ending, err
	}
	switch {
	case running && job.Digest == digest && state.Meets(job, request):
	case !again && served.Digest == digest && cmp.Or(request.Base, served.Base) == served.Base:
		served.Status, served.Reason = schemas.StatusPromoted, ""
		return served, nil
	case !again && last.Digest == digest && last.ID != "" && last.Status == schemas.StatusDeclined && last.Parent == served.ID && cmp.Or(request.Base, last.Base) == last.Base:
		return last, nil
	default:
		if running && !state.Meets(job, request) {
			if err := svc.dropInterrupted(ctx, job); err != nil {
				return ending, err
			}
		}
		request.ID, job = state.RequestID(job, digest), schemas.Job{}
		if err := topics.TrainingRequests.Publish(ctx, svc.Kafka, request); err != nil {
			return ending, err
		}
	}
	err = svc.Pipeline.Await(ctx, style, svc.Pipeline.Training, func(pipeline.Show) (over bool, err error) {
		if job.ID == "" {
			job, err = svc.Jobs.Answer(ctx, request)
			return false, err
		}
		ending, over, err = svc.Jobs.Ending(ctx, job)
		return over, err
	})
	if err == nil && (ending.Status == schemas.StatusFailed || ending.ID == "") {
		err = fmt.Errorf("job %s %s: %s", job.ID, ending.Status, ending.Reason)
	}
	return ending, err
}

// dropInterrupted ends a job that no process is training, which would otherwise be resumed ahead of one with other settings.
func (svc *Service) dropInterrupted(ctx context.Context, job schemas.Job) error {
	if elsewhere, err := svc.Pipeline.RunsElsewhere(ctx, "finetune"); elsewhere || err != nil {
		return err
	}
	return topics.Checkpoints.Publish(ctx, svc.Kafka, ended(job, schemas.StatusDeclined, "it was interrupted, and one with other settings was asked for"))
}

func ended(job schemas.Job, status, reason string) schemas.Checkpoint {
	return schemas.Checkpoint{Model: job.Model, Styles: job.Styles, Kind: schemas.KindGenerator, Job: job.ID, Status: status, Reason: reason, At: time.Now().UnixMilli()}
}

// Ready finds what would stop a style's training in this process, before a teacher is paid.
// It has nothing to check when another process does the training.
func (svc *Service) Ready(ctx context.Context, name string) error {
	if elsewhere, err := svc.Pipeline.RunsElsewhere(ctx, "finetune"); elsewhere || err != nil {
		return err
	}
	style, err := svc.Styles.Style(ctx, name)
	if err != nil {
		return err
	}
	served, err := svc.Jobs.Served(ctx, groups.ModelOf(style))
	if err != nil {
		return err
	}
	base := cmp.Or(svc.Asked.Base, groups.NextBase(served, style))
	if base != served.Base {
		served = schemas.Checkpoint{}
	}
	if err := svc.Library.Store.Check(ctx); err != nil {
		return err
	}
	if err := svc.Check(ctx, base, served); err != nil {
		return err
	}
	_, err = svc.Library.Cache.Model(ctx, style.ClassifierBase, assets.Safetensors)
	return err
}

// GPU is the kind that this machine would train on, if any. One that leaves training to a worker may lack PyTorch, so train.device must name it there.
func (svc *Service) GPU(ctx context.Context) (string, error) {
	if elsewhere, err := svc.Pipeline.RunsElsewhere(ctx, "finetune"); err != nil || svc.Settings.TrainDevice == "cpu" || elsewhere && svc.Settings.TrainDevice == "auto" {
		return "", err
	}
	device, err := svc.Device(ctx)
	return pytorch.GPU(device.Kind), err
}

// GiveUp ends a job that the finetune stage is about to dead-letter, so that its model's next one can start.
func (svc *Service) GiveUp(ctx context.Context, job schemas.Job, cause error) error {
	failed := ended(job, schemas.StatusFailed, fmt.Sprintf("%.2000s", strings.ToValidUTF8(cause.Error(), "?")))
	if err := topics.Checkpoints.Publish(ctx, svc.Kafka, failed); err != nil || schemas.CheckStyle(job.Model) != nil {
		return err
	}
	return topics.TrainingRequests.Publish(ctx, svc.Kafka, schemas.TrainingRequest{Model: job.Model})
}
