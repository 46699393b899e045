package pairs

import (
	"context"
	"io"
	"slices"

	"github.com/idiolect/idiolect/internal/eval"
	"github.com/idiolect/idiolect/internal/model"
	"github.com/idiolect/idiolect/internal/state"
	"github.com/idiolect/idiolect/internal/state/origins"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/internal/teacher"
	"github.com/idiolect/idiolect/internal/telemetry/progress"
	"github.com/idiolect/idiolect/internal/train"
	"github.com/idiolect/idiolect/schemas"
)

// Sources makes pairs beside the stream, with its gate and into its topic.
type Sources struct {
	*Service
	Home     string
	Progress io.Writer
	Library  *model.Library
	Server   *model.Server
	Teacher  *teacher.Service
	Eval     *eval.Service
	Gates    model.Gates
	Train    *train.Service
}

const candidatesAtOnce = 512

// Verdicts counts what the gate made of some candidates.
type Verdicts struct {
	Passed   int
	Rejected map[string]int // by reason
}

// judge returns each candidate's pair, which is zero if it is rejected. There is no second try.
func (svc *Sources) judge(ctx context.Context, style string, candidates []schemas.Candidate, verdicts *Verdicts) (pairs []schemas.Pair, _ error) {
	gate, err := svc.Gates.Open(ctx, svc.Styles.Known(style))
	if err != nil {
		return nil, err
	}
	events, err := gate.Process(ctx, candidates)
	for _, event := range events {
		pair, passed := event.(schemas.Pair)
		if pairs = append(pairs, pair); passed {
			verdicts.Passed++
		} else {
			verdicts.Rejected[event.(schemas.Rejection).Reason]++
		}
	}
	return pairs, err
}

// admit publishes the candidates that pass the gate, once mark has seen their pairs.
func (svc *Sources) admit(ctx context.Context, style string, candidates []schemas.Candidate, mark func(schemas.Pair)) (Verdicts, error) {
	verdicts, bars, done := Verdicts{Rejected: map[string]int{}}, progress.Series{Out: svc.Progress}, 0
	defer bars.Close()
	for some := range slices.Chunk(candidates, candidatesAtOnce) {
		pairs, err := svc.judge(ctx, style, some, &verdicts)
		pairs = slices.DeleteFunc(pairs, func(pair schemas.Pair) bool { return pair.SentenceID == "" })
		for _, pair := range pairs {
			mark(pair)
		}
		if err == nil {
			err = svc.Supersede(ctx, pairs, nil)
		}
		if err != nil {
			return verdicts, err
		}
		done += len(some)
		bars.Set("the gate", done, len(candidates))
	}
	return verdicts, nil
}

// Supersede publishes pairs, and retracts others. It gives each its next revision. The new ones go first, so that an interruption loses none.
func (svc *Service) Supersede(ctx context.Context, added, superseded []schemas.Pair) error {
	events := slices.Clone(added)
	for _, pair := range superseded {
		events = append(events, schemas.Pair{SentenceID: pair.SentenceID, Style: pair.Style, Origin: pair.Origin, Retracted: schemas.RetractedSuperseded})
	}
	if err := svc.Ledger.Sync(ctx); err != nil {
		return err
	}
	for i, pair := range events {
		standing, err := svc.Ledger.Find(ctx, pair.Style, origins.Entry(pair.SentenceID, pair.Origin))
		if err != nil {
			return err
		}
		events[i].Revision = standing.Next(state.Replace)
	}
	return topics.Pairs.Publish(ctx, svc.Kafka, events...)
}
