package app

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/state"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/processors/synthesize"
	"github.com/idiolect/idiolect/schemas"
)

const requestsPerRound = 16

// synthesize keeps the default of one call at a time, which is what makes each round unique.
func (a *App) synthesize(ctx context.Context, s *wired[schemas.SynthesisRequest, schemas.Synthesis]) error {
	teacher, err := a.teacher(ctx)
	if err != nil {
		return err
	}
	deny, err := a.denyList()
	writer := perSpace(a, func(space space) *synthesize.Processor {
		return &synthesize.Processor{
			Rounds: a.State.Rounds, Store: whenFull{space.store, a.keeper(space)}, Embedder: space.embedder, Teacher: teacher,
			Deny: deny, MaxSimilarity: a.config.SynthesizeMaxSimilarity, Requests: max(requestsPerRound, teacher.concurrency),
			Paired: func(ctx context.Context, style, id string) (bool, error) {
				s, err := a.State.Ledger.Find(ctx, style, id)
				return s.Collected && s.Outcome == state.Paired, err
			},
		}
	})
	s.Handle = singly(func(ctx context.Context, request schemas.SynthesisRequest) ([]schemas.Synthesis, error) {
		style, err := a.State.Styles.Style(ctx, request.Style)
		if err != nil || *style.SynthesisTarget == 0 {
			return nil, err
		}
		if ready, err := a.HasClassifier(ctx, style.Name); !ready || err != nil { // the job that makes one asks again
			return nil, err
		}
		p, err := writer(ctx, style)
		if err == nil {
			err = a.State.Ledger.Sync(ctx)
		}
		if err != nil {
			return nil, notTheRecords(err)
		}
		return p.Write(ctx, request, int(*style.SynthesisTarget))
	})
	paying(a, s)
	return err
}

func (a *App) release(_ context.Context, s *wired[schemas.Synthesis, schemas.Event]) error {
	s.Handle = singly(func(ctx context.Context, round schemas.Synthesis) ([]schemas.Event, error) {
		if err := schemas.CheckStyle(round.Style); err != nil {
			return nil, fault.Permanent(err)
		}
		if end := synthesisEnd(round, round.Target, round.Collected); end != "" && a.service {
			a.notify(ctx, schemas.Notice{Stage: "synthesize", Model: round.Style, Message: end})
		}
		return (&synthesize.Processor{Rounds: a.State.Rounds}).Release(ctx, round)
	})
	return nil
}

func (a *App) denyList() (synthesize.DenyList, error) {
	entries := a.config.SynthesizeDeny
	if path := a.config.SynthesizeDenyFile; path != "" {
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, fmt.Errorf("cannot read synthesize.deny_file: %w", err)
		}
		entries = slices.Concat(entries, strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' }))
	}
	return synthesize.NewDenyList(entries), nil
}

// synthesisEnd says why a style's synthesis is over, or nothing while it is not, or is off.
func synthesisEnd(last schemas.Synthesis, target, collected int) string {
	switch {
	case target > 0 && last.Written >= target:
		return fmt.Sprintf("synthesis for style %s has reached its target of %d sentences", last.Style, target)
	case target > 0 && synthesize.Dry(last, target, collected) && collected == 0:
		return fmt.Sprintf("synthesis for style %s has none of the author's sentences to show the teacher: ingest some, as imported pairs are not shown", last.Style)
	case target > 0 && synthesize.Dry(last, target, collected):
		return fmt.Sprintf("synthesis for style %s has stopped at %d of %d sentences, because its last %d requests gave almost nothing new: "+
			"ingest more of the author's, or set another target to try again", last.Style, last.Written, target, last.Barren)
	}
	return ""
}

// HasClassifier reports whether a style's sentences can be scored.
func (a *App) HasClassifier(ctx context.Context, style string) (bool, error) {
	if err := a.State.Jobs.Sync(ctx); err != nil {
		return false, err
	}
	return len(a.State.Jobs.Promoted(style, schemas.KindClassifier)) > 0, nil
}

// Synthesize returns, saying why, once a style's synthesis is over and none of its sentences is pending. Without a target it does nothing.
func (a *App) Synthesize(ctx context.Context, style string) (end string, err error) {
	if err := a.declareStyle(ctx, style, nil); err != nil {
		return "", err
	}
	target := int(*a.State.Styles.Known(style).SynthesisTarget)
	if target == 0 {
		return "", nil
	}
	if err := a.Drain(ctx, style); err != nil {
		return "", err
	}
	if err := topics.SynthesisRequests.Publish(ctx, a.Kafka, schemas.SynthesisRequest{Style: style}); err != nil {
		return "", err
	}
	shown := -1
	err = a.await(ctx, style, append([]string{"synthesize"}, pairStages...), func(l *listener) (bool, error) {
		last, err := a.State.Rounds.Last(ctx, style)
		if err != nil {
			return false, err
		}
		if last.Round != shown {
			shown = last.Round
			l.advance("synthetic sentences", min(last.Written, target), target)
		}
		tallies, _, err := a.State.Ledger.Tallies(ctx)
		if end = synthesisEnd(last, target, tallies[style].Sentences-last.Written); end == "" || err != nil {
			return false, err
		}
		for _, text := range last.Sentences { // they have been released once the ledger has them
			if s, err := a.State.Ledger.Find(ctx, style, schemas.SentenceID(style, text)); err != nil || !s.Collected && s.Revision == 0 {
				return false, err
			}
		}
		return true, nil
	})
	if err != nil {
		return "", err
	}
	return end, a.Drain(ctx, style)
}

// endSynthesis turns it off, and starts the count afresh.
func (a *App) endSynthesis(ctx context.Context, name string) error {
	last, err := a.State.Rounds.Last(ctx, name)
	if err != nil || last.Round == 0 {
		return err
	}
	if _, err = a.changeStyle(ctx, name, func(style *schemas.Style) error { style.SynthesisTarget = new(int64(0)); return nil }); err != nil {
		return err
	}
	return topics.Synthesis.Publish(ctx, a.Kafka, schemas.Synthesis{Style: name, Round: last.Round + 1})
}
