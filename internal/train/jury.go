package train

import (
	"context"
	"errors"

	"github.com/idiolect/idiolect/internal/eval/success"
	"github.com/idiolect/idiolect/internal/state/dataset"
	"github.com/idiolect/idiolect/internal/state/origins"
	"github.com/idiolect/idiolect/schemas"
)

// sitting is what the steps of one job share: the judges that are made from its pairs. They are opened when first called for.
type sitting struct {
	job      schemas.Job
	walk     dataset.Walk
	authored map[string]dataset.Sample[schemas.Pair]
	juries   map[string]*success.Jury
	closers  []func() error
}

func newSitting(job schemas.Job) *sitting {
	return &sitting{job: job, juries: map[string]*success.Jury{}}
}

func (s *sitting) close() (err error) {
	for _, closer := range s.closers {
		err = errors.Join(err, closer())
	}
	return err
}

// walk opens the job's pairs for all its steps.
func (r Runner) walk(ctx context.Context, job schemas.Job, seen []schemas.Span) (_ dataset.Walk, retractions []schemas.Pair, err error) {
	r.sitting.walk, retractions, err = r.State.Pairs.Walk(ctx, job, seen)
	return r.sitting.walk, retractions, err
}

// authored returns the job's pairs that are the author's own, or a sample of very many.
func (r Runner) authored(style string) (_ []schemas.Pair, err error) {
	if r.sitting.authored == nil {
		samples := map[string]dataset.Sample[schemas.Pair]{}
		err = r.sitting.walk(func(pair schemas.Pair, _ bool) {
			if sample := samples[pair.Style]; origins.Of(pair.Origin).Authored {
				sample.Add(pair)
				samples[pair.Style] = sample
			}
		})
		if err == nil {
			r.sitting.authored = samples
		}
	}
	return r.masked(r.sitting.authored[style].Items), err
}

// jury is nil for a style whose success cannot be measured.
func (r Runner) jury(ctx context.Context, name string) (*success.Jury, error) {
	if jury := r.sitting.juries[name]; jury != nil {
		return jury, nil
	}
	style, err := r.State.Styles.Style(ctx, name)
	if err != nil || !r.Eval.HasJury(style, r.sitting.job.Pairs) { // which spares reading them
		return nil, err
	}
	pairs, err := r.authored(name)
	if err != nil || !r.Eval.HasJury(style, len(pairs)) {
		return nil, err
	}
	jury, closer, err := r.Eval.Jury(ctx, style, pairs)
	if err != nil {
		return nil, err
	}
	r.sitting.juries[name], r.sitting.closers = &jury, append(r.sitting.closers, closer)
	return &jury, nil
}
