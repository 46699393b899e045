package eval

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/idiolect/idiolect/internal/assets"
	"github.com/idiolect/idiolect/internal/inference"
	"github.com/idiolect/idiolect/internal/model/pytorch"
	"github.com/idiolect/idiolect/internal/text/prose"
)

// LanguageModel returns one that is tuned on those of a style's sentences that are not held out, and its signature.
func (svc *Service) LanguageModel(ctx context.Context, style string) (*inference.LanguageModel, string, error) {
	pairs, err := svc.trainable(ctx, style)
	if err != nil {
		return nil, "", err
	}
	var sentences []string
	for _, pair := range pairs {
		sentences = append(sentences, prose.Tidy(svc.Mask(pair.Stylized)))
	}
	slices.Sort(sentences)
	model, err := svc.tune(ctx, filepath.Join(svc.Home, "eval", style), slices.Compact(sentences), func(p pytorch.Progress) {
		if p.Message != "" {
			slog.Info("language model: " + p.Message)
		}
	})
	if err != nil {
		return nil, "", err
	}
	svc.Library.Own(model.Close)
	return model, svc.FluencyModel + "|tuned on:" + style, nil
}

// tune trains a language model on some sentences, unless the folder has it already. The folder keeps only the latest.
func (svc *Service) tune(ctx context.Context, folder string, sentences []string, report func(pytorch.Progress)) (*inference.LanguageModel, error) {
	if err := errors.Join(svc.Library.Runtime(ctx), os.MkdirAll(filepath.Dir(folder), 0o700)); err != nil {
		return nil, err
	}
	lock := flock.New(folder + ".lock")
	if _, err := lock.TryLockContext(ctx, 200*time.Millisecond); err != nil {
		return nil, err
	}
	defer func() { _ = lock.Unlock() }()
	dir := filepath.Join(folder, fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendln(nil, svc.FluencyModel, sentences))))
	if model, err := inference.LoadLanguageModel(dir); err == nil {
		return model, nil
	}
	if err := os.RemoveAll(folder); err != nil {
		return nil, err
	}
	python, err := svc.Library.Trainer(ctx)
	if err != nil {
		return nil, err
	}
	job := pytorch.Job{Kind: pytorch.LanguageModel, Device: svc.Device, Precision: "fp32", WorkDir: filepath.Join(folder, "state"), OutDir: dir}
	if job.Base, err = svc.Library.Cache.Model(ctx, svc.FluencyModel, assets.Safetensors); err != nil {
		return nil, err
	}
	for _, sentence := range sentences {
		job.New = append(job.New, pytorch.Pair{Stylized: sentence})
	}
	_, err = python.Run(ctx, job, report)
	if err = errors.Join(err, os.RemoveAll(job.WorkDir)); err != nil {
		return nil, err
	}
	return inference.LoadLanguageModel(dir)
}
