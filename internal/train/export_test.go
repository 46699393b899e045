package train

import (
	"context"

	"github.com/idiolect/idiolect/internal/model/pytorch"
	"github.com/idiolect/idiolect/processors/finetune"
	"github.com/idiolect/idiolect/schemas"
)

// LaidOut is a generator's run on some pairs, in a job that has trained each style's classifier.
func (r Runner) LaidOut(ctx context.Context, dir string, planned schemas.Checkpoint, pairs []schemas.Pair) (pytorch.Job, error) {
	r.sitting = newSitting(schemas.Job{Pairs: len(pairs)})
	for _, pair := range pairs {
		r.sitting.classifiers[pair.Style] = schemas.Checkpoint{ID: "trained"}
	}
	r.sitting.walk = func(visit func(schemas.Pair, bool)) error {
		for _, pair := range pairs {
			visit(pair, false)
		}
		return nil
	}
	run := pytorch.Job{WorkDir: dir}
	_, err := r.layOut(ctx, &run, planned, finetune.Data{Walk: r.sitting.walk})
	return run, err
}
