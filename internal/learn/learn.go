// Package learn is the learn command's work: it chooses an author's most useful sentences, guesses how long they will take, and sees them
// through to a served model.
package learn

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/idiolect/idiolect/internal/pairs/forward"
	"github.com/idiolect/idiolect/internal/pipeline"
	"github.com/idiolect/idiolect/internal/state"
	"github.com/idiolect/idiolect/internal/state/origins"
	"github.com/idiolect/idiolect/internal/text/corpus"
	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/processors/serve"
	"github.com/idiolect/idiolect/schemas"
)

const samples = 5

// Observer is told how a run goes.
type Observer struct {
	Trained func(schemas.Checkpoint) // with each generator, promoted or declined
	// First follows Trained for the model of the first sentences, with how long they took to teach and to train on.
	First  func(checkpoint schemas.Checkpoint, teaching, training time.Duration)
	Paired func(Summary) // once no sentence is pending
	Note   func(string)

	Forward func(forward.Made) // before the first training that has forward pairs
}

// Summary is what has become of a style's sentences.
type Summary struct {
	state.Tally
	Pairs            int
	Origins, Reasons map[string]int // of the pairs, and of the rejections
	Stopped          int            // the author's sentences that the gate rejected
	Copies           int            // the teacher's pairs that have the same words on both sides
}

// Result is the generator that serves the style in the end, and what it makes of a few neutral sides.
type Result struct {
	Checkpoint      schemas.Checkpoint
	Inputs, Outputs []string
	HeldOut         bool // whether it was not trained on those
}

// Run carries out a plan whose first sentences are enqueued. The teacher rests during training, so the two never need memory at once.
func (svc *Service) Run(ctx context.Context, plan Plan, o Observer) (r Result, err error) {
	if err := svc.Train.Ready(ctx, plan.Style); err != nil {
		return r, pipeline.StillPending(err)
	}
	teaching, err := svc.Pipeline.Drain(ctx, plan.Style)
	var forwarded bool
	if err == nil {
		forwarded, err = svc.forward(ctx, plan.Style, o)
	}
	if err == nil && len(plan.Rest) > 0 {
		if err = svc.serveFirst(ctx, plan.Style, teaching, o); err == nil {
			err = svc.Enqueue(ctx, plan.Style, plan.Rest)
		}
		if err == nil {
			_, err = svc.Pipeline.Drain(ctx, plan.Style)
		}
		if err == nil && !forwarded { // the first pairs may have been too few to show
			_, err = svc.forward(ctx, plan.Style, o)
		}
	}
	if err != nil {
		return r, err
	}
	made, err := svc.summarize(ctx, plan.Style, o.Paired)
	if err == nil {
		err = svc.trainAndSynthesize(ctx, plan.Style, o)
	}
	if err != nil {
		return r, err
	}
	if r.Checkpoint = svc.Jobs.Serving(plan.Style, schemas.KindGenerator); r.Checkpoint.ID == "" {
		return r, fmt.Errorf("no model serves style %s, because its new checkpoint was declined: every pair is kept, and `idiolect learn` takes more text", plan.Style)
	}
	shown := slices.DeleteFunc(slices.Clone(made), func(p schemas.Pair) bool { return !prose.HeldOut(p.Stylized) || !origins.Of(p.Origin).Authored })
	if r.HeldOut = len(shown) > 0; !r.HeldOut {
		shown = made
	}
	for _, pair := range shown[:min(samples, len(shown))] {
		r.Inputs = append(r.Inputs, prose.Tidy(pair.Neutral))
	}
	restyled, err := svc.Server.Restyle(ctx, serve.Options{Style: plan.Style}, r.Inputs)
	r.Outputs = restyled.Texts()
	return r, err
}

// Enqueue ingests rows in their order.
func (svc *Service) Enqueue(ctx context.Context, style string, rows []corpus.Row) error {
	intake := svc.Pairs.Intake(ctx, style)
	for _, row := range rows {
		if err := intake.Add(row); err != nil {
			return err
		}
	}
	return intake.Flush()
}

func (svc *Service) forward(ctx context.Context, style string, o Observer) (tried bool, _ error) {
	made, err := svc.Forward.Bundled(ctx, style)
	if err != nil {
		return false, fmt.Errorf("cannot make forward pairs: %w\nWhat is paid for is kept: run the command again, or go without them by --set synthesize.forward=0", err)
	} else if made.Tried() {
		o.Forward(made)
	}
	return made.Tried(), nil
}

func (svc *Service) serveFirst(ctx context.Context, style string, teaching time.Duration, o Observer) error {
	if made, err := svc.Stored.Since(ctx, style, nil); made == 0 || err != nil {
		return err
	}
	began := time.Now()
	checkpoint, err := svc.Train.Now(ctx, style, false)
	if err == nil {
		o.Trained(checkpoint)
		o.First(checkpoint, teaching, time.Since(began))
	}
	return err
}

func (svc *Service) summarize(ctx context.Context, style string, tell func(Summary)) ([]schemas.Pair, error) {
	made, err := svc.Pairs.List(ctx, style)
	if err != nil {
		return nil, err
	}
	rejections, err := svc.Pairs.Rejections(ctx, style)
	if err != nil {
		return nil, err
	}
	now, err := svc.Status.Of(ctx, style)
	if err != nil {
		return nil, err
	}
	s := Summary{Tally: now.Tally, Pairs: len(made), Origins: map[string]int{}, Reasons: map[string]int{}}
	for _, pair := range made {
		if s.Origins[pair.Origin]++; pair.Origin == schemas.OriginTeacher && prose.Same(pair.Neutral, pair.Stylized) {
			s.Copies++
		}
	}
	for _, r := range rejections {
		if s.Reasons[r.Reason]++; r.Stage == "gate" && !r.Synthetic {
			s.Stopped++
		}
	}
	tell(s)
	return made, nil
}

// trainAndSynthesize trains twice if the style has a target and no classifier yet, which synthesis needs.
func (svc *Service) trainAndSynthesize(ctx context.Context, style string, o Observer) error {
	train := func() error {
		checkpoint, err := svc.Train.Now(ctx, style, false)
		if err == nil {
			o.Trained(checkpoint)
		}
		return err
	}
	if *svc.Styles.Known(style).SynthesisTarget == 0 {
		return train()
	}
	ready, err := svc.Pairs.HasClassifier(ctx, style)
	if err == nil && !ready {
		if err = train(); err == nil {
			ready, err = svc.Pairs.HasClassifier(ctx, style)
		}
	}
	note := "style has no classifier, so nothing is synthesized: that takes 100 pairs whose sides differ"
	if err == nil && ready {
		note, err = svc.Pairs.Synthesize(ctx, style)
	}
	if err != nil {
		return err
	}
	o.Note("The " + note + ".")
	return train()
}
