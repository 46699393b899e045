package app

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/pipeline"
	"github.com/idiolect/idiolect/internal/state"
	"github.com/idiolect/idiolect/internal/style"
	"github.com/idiolect/idiolect/internal/vectors"
	"github.com/idiolect/idiolect/processors/synthesize"
	"github.com/idiolect/idiolect/schemas"
)

const requestsPerRound = 16

// synthesize keeps the default of one call at a time, which is what makes each round unique.
func (a *App) synthesize(ctx context.Context, s *pipeline.Wiring[schemas.SynthesisRequest, schemas.Synthesis]) error {
	teacher, err := a.teacher.Open(ctx)
	if err != nil {
		return err
	}
	deny, err := a.denyList()
	writer := vectors.PerSpace(a.spaces, func(space vectors.Space) *synthesize.Processor {
		return &synthesize.Processor{
			Rounds: a.state.Syntheses, Store: a.spaces.Refilled(space), Embedder: space.Embedder, Teacher: teacher,
			Deny: deny, MaxSimilarity: a.Settings.SynthesizeMaxSimilarity, Requests: max(requestsPerRound, teacher.Concurrency),
			Paired: func(ctx context.Context, style, id string) (bool, error) {
				s, err := a.state.Ledger.Find(ctx, style, id)
				return s.Collected && s.Outcome == state.Paired, err
			},
		}
	})
	s.Handle = singly(func(ctx context.Context, request schemas.SynthesisRequest) ([]schemas.Synthesis, error) {
		style, err := a.state.Styles.Style(ctx, request.Style)
		if err != nil || *style.SynthesisTarget == 0 {
			return nil, err
		}
		if ready, err := a.Pairs.HasClassifier(ctx, style.Name); !ready || err != nil { // the job that makes one asks again
			return nil, err
		}
		p, err := writer(ctx, style)
		if err == nil {
			err = a.state.Ledger.Sync(ctx)
		}
		if err != nil {
			return nil, fault.OrSetup(err)
		}
		return p.Write(ctx, request, int(*style.SynthesisTarget))
	})
	asksTeacher(a, s)
	return err
}

func (a *App) release(_ context.Context, s *pipeline.Wiring[schemas.Synthesis, schemas.Event]) error {
	s.Handle = singly(func(ctx context.Context, round schemas.Synthesis) ([]schemas.Event, error) {
		if err := schemas.CheckStyle(round.Style); err != nil {
			return nil, fault.Permanent(err)
		}
		if end := style.SynthesisEnd(round, round.Target, round.Collected); end != "" && a.state.Notices.Unheard {
			a.state.Notices.Publish(ctx, schemas.Notice{Stage: "synthesize", Model: round.Style, Message: end})
		}
		return (&synthesize.Processor{Rounds: a.state.Syntheses}).Release(ctx, round)
	})
	return nil
}

func (a *App) denyList() (synthesize.DenyList, error) {
	entries := a.Settings.SynthesizeDeny
	if path := a.Settings.SynthesizeDenyFile; path != "" {
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, fmt.Errorf("cannot read synthesize.deny_file: %w", err)
		}
		entries = slices.Concat(entries, strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' }))
	}
	return synthesize.NewDenyList(entries), nil
}
