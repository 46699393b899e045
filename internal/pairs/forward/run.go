package forward

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync/atomic"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/pairs"
	"github.com/idiolect/idiolect/internal/state"
	"github.com/idiolect/idiolect/internal/state/origins"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/internal/teacher"
	"github.com/idiolect/idiolect/internal/teacher/llm"
	"github.com/idiolect/idiolect/internal/text/corpus"
	"github.com/idiolect/idiolect/processors/gate"
	"github.com/idiolect/idiolect/schemas"
)

// run takes one style's rounds from the teacher to the pairs topic.
type run struct {
	*Service
	Made
	style    string
	asked    *teacher.Teacher
	batch    teacher.Batch
	gate     gate.Processor
	examples *examples
}

func (svc *Service) begin(ctx context.Context, style string, authored []schemas.Pair) (r *run, err error) {
	r = &run{Service: svc, style: style, Made: Made{Verdicts: pairs.Verdicts{Rejected: map[string]int{}}}}
	if r.asked, err = svc.Teacher.Open(ctx); err != nil {
		return nil, err
	}
	r.batch = teacher.Batch{Style: style, Concurrency: r.asked.Sentences, Calls: new(teacher.Calls)}
	if r.gate, err = svc.Gates.Open(ctx, svc.Styles.Known(style)); err != nil {
		return nil, err
	}
	r.gate.Classify = nil // the neutral side is given, however it sounds
	r.examples, err = newExamples(ctx, r.gate.Embedder, authored)
	return r, err
}

// do publishes nothing of a round that the teacher has failed.
func (r *run) do(ctx context.Context, round round) error {
	candidates, err := r.ask(ctx, round.open)
	if err != nil {
		return err
	}
	passed, err := judge(ctx, r.gate, candidates, r.Rejected)
	if err != nil {
		return err
	}
	if failure := failing(round.paired, len(candidates), passed); failure != nil {
		r.Stopped = failure
		return nil
	}
	return r.publish(ctx, passed)
}

func (r *run) publish(ctx context.Context, passed []schemas.Pair) error {
	gone, err := r.Pairs.Gone(ctx, r.style) // which may have changed while the teacher worked
	if err != nil {
		return err
	}
	struck, err := r.Pairs.Struck(ctx, r.style)
	if err != nil {
		return err
	}
	passed = slices.DeleteFunc(passed, func(pair schemas.Pair) bool {
		return gone.Any(pair.Demonstrations) || slices.ContainsFunc(struck, func(p schemas.Pair) bool { return p.SentenceID == pair.SentenceID && p.Origin == pair.Origin })
	})
	if err := topics.Pairs.Publish(ctx, r.Kafka, passed...); err != nil {
		return err
	}
	orphans, err := r.Pairs.ForgetOrphans(ctx, r.style)
	r.Passed += max(0, len(passed)-orphans)
	return err
}

// ask leaves out the sentences that have no answer for now. A spent budget does not end it, so that every paid reply is used.
func (r *run) ask(ctx context.Context, rows []corpus.Row) (candidates []schemas.Candidate, _ error) {
	gone, err := r.Pairs.Gone(ctx, r.style)
	if err != nil {
		return nil, err
	}
	shown, err := r.examples.nearest(ctx, corpus.Texts(rows), r.Settings.LLMDemonstrations, gone)
	if shown == nil || err != nil {
		r.Stopped = fmt.Errorf("style %s has no pair to show the teacher whose sides differ and say the same: give it more of the author's text", r.style)
		return nil, err
	}
	if err := r.Ledger.Sync(ctx); err != nil {
		return nil, err
	}
	var spent atomic.Bool
	r.batch.Size = len(rows)
	answers, err := teacher.AskAll(ctx, r.batch, func(ctx context.Context, i int) (*schemas.Candidate, string, error) {
		c, err := r.answer(ctx, rows[i], shown[i], gone)
		switch {
		case errors.Is(err, fault.ErrBudget):
			spent.Store(true)
			return nil, "", nil
		case fault.IsPermanent(err):
			return &schemas.Candidate{Neutral: rows[i].Stylized, Flaw: "refused"}, "", nil
		case err != nil:
			return nil, "", err
		}
		return &c, c.Teacher, nil
	})
	if spent.Load() {
		r.Stopped = fmt.Errorf("%w, so some forward pairs are not made: raise it with `idiolect budget --style %s`; no answer is paid for twice", fault.ErrBudget, r.style)
	}
	for _, answer := range answers {
		if answer != nil {
			candidates = append(candidates, *answer)
		} else if !spent.Load() {
			r.Rejected["unanswered"]++
		}
	}
	return candidates, err
}

// answer passes over a kept reply that was shown a pair which has been forgotten since. The pair takes the revision of its reply.
func (r *run) answer(ctx context.Context, row corpus.Row, shown []schemas.Demonstration, gone pairs.Gone) (schemas.Candidate, error) {
	plain := llm.Plain{File: filepath.Base(row.File), Sentence: schemas.Sentence{
		ID: schemas.SentenceID(r.style, row.Stylized), Style: r.style, Text: row.Stylized, Source: row.Source(),
	}}
	standing, err := r.Ledger.Find(ctx, r.style, origins.Entry(plain.ID, schemas.OriginForward))
	if plain.Revision = standing.Next(state.Add); standing.Outcome == state.Paired { // by another worker, just now
		plain.Revision = standing.Revision
	}
	for err == nil {
		var c schemas.Candidate
		switch c, err = r.asked.Forward(ctx, plain, shown); {
		case fault.Passes(err) && !fault.Pauses(err): // another worker has claimed it, or it is due another try
			fault.Sleep(ctx, fault.Delay(err))
			err = ctx.Err()
		case gone.Any(c.Demonstrations):
			plain.Revision++
		default:
			return c, err
		}
	}
	return schemas.Candidate{}, err
}
