package train

import (
	"context"
	"errors"

	"github.com/idiolect/idiolect/internal/eval/success"
	"github.com/idiolect/idiolect/internal/state/dataset"
	"github.com/idiolect/idiolect/internal/state/origins"
	"github.com/idiolect/idiolect/schemas"
)

// jobState is what the steps of one job share: the judges that are made from its pairs. They are opened when first called for.
type jobState struct {
	job      schemas.Job
	walk     dataset.Walk
	authored map[string]dataset.Sample[schemas.Pair]
	byStyle  map[string]*success.Judges
	closers  []func() error
}

func newJobState(job schemas.Job) *jobState {
	return &jobState{job: job, byStyle: map[string]*success.Judges{}}
}

func (s *jobState) close() (err error) {
	for _, closer := range s.closers {
		err = errors.Join(err, closer())
	}
	return err
}

// walk opens the job's pairs for all its steps.
func (r Runner) walk(ctx context.Context, job schemas.Job, seen []schemas.Span) (_ dataset.Walk, retractions []schemas.Pair, err error) {
	r.jobState.walk, retractions, err = r.State.Pairs.Walk(ctx, job, seen)
	return r.jobState.walk, retractions, err
}

// authored returns the job's pairs that are the author's own, or a sample of very many.
func (r Runner) authored(style string) (_ []schemas.Pair, err error) {
	if r.jobState.authored == nil {
		samples := map[string]dataset.Sample[schemas.Pair]{}
		err = r.jobState.walk(func(pair schemas.Pair, _ bool) {
			if sample := samples[pair.Style]; origins.Of(pair.Origin).Authored {
				sample.Add(pair)
				samples[pair.Style] = sample
			}
		})
		if err == nil {
			r.jobState.authored = samples
		}
	}
	return r.masked(r.jobState.authored[style].Items), err
}

// successJudges is nil for a style whose success cannot be measured.
func (r Runner) successJudges(ctx context.Context, name string) (*success.Judges, error) {
	if successJudges := r.jobState.byStyle[name]; successJudges != nil {
		return successJudges, nil
	}
	style, err := r.State.Styles.Style(ctx, name)
	if err != nil || !r.Eval.MeasuresSuccess(style, r.jobState.job.Pairs) { // which spares reading them
		return nil, err
	}
	pairs, err := r.authored(name)
	if err != nil || !r.Eval.MeasuresSuccess(style, len(pairs)) {
		return nil, err
	}
	successJudges, closer, err := r.Eval.SuccessJudges(ctx, style, pairs)
	if err != nil {
		return nil, err
	}
	r.jobState.byStyle[name], r.jobState.closers = &successJudges, append(r.jobState.closers, closer)
	return &successJudges, nil
}
