// Package forget has a style forget some of its text: it withdraws the models that may have learnt from that, retracts it, and on
// request erases it from every topic and store. Training comes last, as an ordinary job, so none of that waits on it.
package forget

import (
	"context"
	"errors"
	"fmt"

	"github.com/idiolect/idiolect/internal/config"
	"github.com/idiolect/idiolect/internal/model"
	"github.com/idiolect/idiolect/internal/model/checkpoints"
	"github.com/idiolect/idiolect/internal/pairs"
	"github.com/idiolect/idiolect/internal/pipeline"
	"github.com/idiolect/idiolect/internal/state"
	"github.com/idiolect/idiolect/internal/train"
	"github.com/idiolect/idiolect/internal/vectors"
	"github.com/idiolect/idiolect/streams"
)

// ErrNothing is wrapped by the error of a source that a style has never had.
var ErrNothing = errors.New("nothing")

// Service forgets and erases.
type Service struct {
	Kafka    *streams.Client
	Jobs     *state.Jobs
	Ledger   *state.Ledger
	Stored   *state.Pairs
	Store    checkpoints.Store
	Catalog  *model.Catalog
	Spaces   *vectors.Spaces
	Pipeline *pipeline.Pipeline
	Pairs    *pairs.Service
	Train    *train.Service
	Bindings []config.Binding
	Caches   Caches
}

// Outcome is what a forgetting takes.
type Outcome struct {
	pairs.Retracted
	Source      string   // as the records name it; empty for the whole style
	Checkpoints []string // that may have learnt from forgotten text, and are not used again
	Withdrawn   []string // those of them that were in use
}

// Preview is what Forget would do now. It changes nothing.
func (svc *Service) Preview(ctx context.Context, style, name string) (Outcome, error) {
	outcome, _, _, err := svc.prepare(ctx, style, name)
	return outcome, err
}

// Forget takes the source that a user has named, or the whole style if the name is empty. Interrupted, it can be run again.
func (svc *Service) Forget(ctx context.Context, style, name string) (Outcome, error) {
	if err := svc.Pairs.StopMaking(ctx, style, name); err != nil {
		return Outcome{}, err
	}
	outcome, retraction, before, err := svc.prepare(ctx, style, name)
	if errors.Is(err, ErrNothing) { // it may have a correction that is no pair yet
		return outcome, errors.Join(svc.Pairs.Retract(ctx, retraction), err)
	} else if err != nil {
		return outcome, err
	}
	if err := svc.withdraw(ctx, style, outcome.Source, before); err != nil {
		return outcome, err
	}
	if err := svc.Pairs.Retract(ctx, retraction); err != nil {
		return outcome, err
	}
	// Pairs that were on their way may have been stored meanwhile, and a job begun with them.
	after, err := svc.withdrawal(ctx, style, outcome.Source, nil)
	if err != nil {
		return outcome, err
	}
	return outcome, svc.withdraw(ctx, style, outcome.Source, after)
}

func (svc *Service) prepare(ctx context.Context, style, name string) (o Outcome, r *pairs.Retraction, w withdrawal, err error) {
	known, err := svc.sources(ctx, style)
	if err != nil {
		return o, r, w, err
	}
	source, had, err := known.find(name)
	if err != nil {
		return o, r, w, err
	}
	if r, err = svc.Pairs.Retraction(ctx, style, source); err != nil {
		return o, r, w, err
	}
	if w, err = svc.withdrawal(ctx, style, source, r.Takes); err != nil {
		return o, r, w, err
	}
	switch {
	case had || !r.Empty() || name == "" && len(w.tainted) > 0:
	case len(known) == 0:
		err = fmt.Errorf("style %s has %w to forget", style, ErrNothing)
	default:
		err = fmt.Errorf("style %s has %w from %s: its sources are %.500s", style, ErrNothing, name, known)
	}
	return Outcome{r.Retracted, source, w.tainted, w.served}, r, w, err
}

// Retrain has a job replace each generator of a style's that was withdrawn, where pairs are left.
func (svc *Service) Retrain(ctx context.Context, style string) error {
	models, err := svc.Jobs.ModelsWith(ctx, style)
	for i := 0; err == nil && i < len(models); i++ {
		var members []string
		if members, err = svc.Train.Scheduler().Members(ctx, models[i]); err == nil && len(members) > 0 && svc.Jobs.Withdrawn(models[i]) {
			if _, err = svc.Train.Now(ctx, members[0], false); err != nil {
				err = fmt.Errorf("it is forgotten, but no model replaces the one that was withdrawn (%w): mend that, and run `idiolect train --style %s`", err, members[0])
			}
		}
	}
	return err
}
