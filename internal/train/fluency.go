package train

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/idiolect/idiolect/internal/model/assets"
	"github.com/idiolect/idiolect/internal/model/onnx"
	"github.com/idiolect/idiolect/internal/model/pytorch"
)

// LanguageModel tunes a language model on some sentences, unless the folder has it already. The folder keeps only the latest.
func (s Service) LanguageModel(ctx context.Context, folder string, sentences []string, report func(pytorch.Progress)) (*onnx.LanguageModel, error) {
	if err := errors.Join(s.Runtime(ctx), os.MkdirAll(filepath.Dir(folder), 0o700)); err != nil {
		return nil, err
	}
	lock := flock.New(folder + ".lock")
	if _, err := lock.TryLockContext(ctx, 200*time.Millisecond); err != nil {
		return nil, err
	}
	defer func() { _ = lock.Unlock() }()
	dir := filepath.Join(folder, fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendln(nil, s.Config.EvalLanguageModel, sentences))))
	if model, err := onnx.LoadLanguageModel(dir); err == nil {
		return model, nil
	}
	if err := os.RemoveAll(folder); err != nil {
		return nil, err
	}
	python, err := s.trainer(ctx)
	if err != nil {
		return nil, err
	}
	job := pytorch.Job{Kind: pytorch.LanguageModel, Device: s.Config.TrainDevice, Precision: "fp32", WorkDir: filepath.Join(folder, "state"), OutDir: dir}
	if job.Base, err = s.Cache.Model(ctx, s.Config.EvalLanguageModel, assets.Safetensors); err != nil {
		return nil, err
	}
	for _, sentence := range sentences {
		job.New = append(job.New, pytorch.Pair{Stylized: sentence})
	}
	_, err = python.Run(ctx, job, report)
	if err = errors.Join(err, os.RemoveAll(job.WorkDir)); err != nil {
		return nil, err
	}
	return onnx.LoadLanguageModel(dir)
}
