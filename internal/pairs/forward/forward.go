// Package forward makes forward pairs: an endpoint is shown the author's pairs, and puts plain sentences into the voice.
//
// It keeps no state of its own. A run passes over the sentences that have a pair, and finds the paid replies of
// the others, so it comes to the same end however often it is repeated or interrupted.
package forward

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/idiolect/idiolect/internal/config"
	"github.com/idiolect/idiolect/internal/eval"
	"github.com/idiolect/idiolect/internal/model"
	"github.com/idiolect/idiolect/internal/pairs"
	"github.com/idiolect/idiolect/internal/state"
	"github.com/idiolect/idiolect/internal/teacher"
	"github.com/idiolect/idiolect/internal/telemetry/progress"
	"github.com/idiolect/idiolect/internal/text/corpus"
	"github.com/idiolect/idiolect/internal/text/language"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
)

// leastPairs is how many of the author's pairs a style needs before the teacher is asked.
const leastPairs = 100

// Service makes forward pairs in the calling process.
type Service struct {
	Pairs    *pairs.Service
	Teacher  *teacher.Service
	Gates    model.Gates
	Kafka    *streams.Client
	Styles   *state.Styles
	Ledger   *state.Ledger
	Notices  *state.Notices
	Mask     func(string) string
	Settings config.LLM
	Wanted   int // of the bundled sentences, for each style
	Home     string
	Progress io.Writer
}

// Made is what a run came to. It is zero if the run had no sentence to ask about.
type Made struct {
	pairs.Verdicts
	Stopped error // why it ended early: the teacher is failing, or the budget is spent
}

// Tried reports whether it is not zero.
func (m Made) Tried() bool { return m.Rejected != nil }

// Planned is how many of the bundled sentences a style with so many pairs is yet to be asked about. It takes any pair of them to mean that all have been.
func (svc *Service) Planned(ctx context.Context, style string, total int) (int, error) {
	if svc.wanted(style) == 0 || total < leastPairs {
		return 0, nil
	}
	current, err := svc.Pairs.List(ctx, style)
	if slices.ContainsFunc(current, func(p schemas.Pair) bool { return p.Origin == schemas.OriginForward && pairs.From(source, p.Source) }) {
		return 0, err
	}
	return svc.wanted(style), err
}

func (svc *Service) wanted(style string) int {
	if svc.Settings.Endpoint() == "" || language.Primary(svc.Styles.Known(style).Language) != language.English {
		return 0
	}
	return min(svc.Wanted, len(bundled()))
}

// Bundled makes a style's pairs of the bundled sentences, if it wants any and has enough to show.
func (svc *Service) Bundled(ctx context.Context, style string) (Made, error) {
	if err := svc.Styles.Sync(ctx); err != nil || svc.wanted(style) == 0 {
		return Made{}, err
	}
	made, err := svc.make(ctx, style, bundled()[:svc.wanted(style)])
	if errors.Is(err, errTooFew) {
		return made, nil
	}
	return made, err
}

// Own makes pairs of a user's plain sentences, which are in the rows' Stylized.
func (svc *Service) Own(ctx context.Context, style string, rows []corpus.Row) (Made, error) {
	if svc.Settings.Endpoint() == "" {
		return Made{}, errors.New("the local teacher is too small to put sentences into a voice: set llm.base_url (OPENAI_BASE_URL) to a stronger model's endpoint")
	}
	return svc.make(ctx, style, shuffled(rows))
}

var errTooFew = errors.New("too few pairs to show the teacher")

// toShow returns the author's own pairs, if there are enough.
func toShow(style string, current []schemas.Pair) ([]schemas.Pair, error) {
	authored := eval.Authored(style, current)
	if len(authored) < leastPairs {
		return nil, fmt.Errorf("style %s has %w, %d of the %d that it takes: give `idiolect learn` more of the author's text first", style, errTooFew, len(authored), leastPairs)
	}
	return authored, nil
}

// past returns a style's pairs, and the retractions of those that a person has struck out. None of them is to be made again.
func (svc *Service) past(ctx context.Context, style string) ([]schemas.Pair, error) {
	current, err := svc.Pairs.List(ctx, style)
	if err != nil {
		return nil, err
	}
	struck, err := svc.Pairs.Struck(ctx, style)
	return append(current, struck...), err
}

func (svc *Service) make(ctx context.Context, style string, rows []corpus.Row) (Made, error) {
	// The embedded broker has no claims, so this is what keeps a command and a worker from paying for the same sentence.
	lock := flock.New(filepath.Join(svc.Home, "locks", "forward."+style))
	if _, err := lock.TryLockContext(ctx, 250*time.Millisecond); err != nil {
		return Made{}, err
	}
	defer func() { _ = lock.Unlock() }()
	if _, err := svc.Pairs.ForgetOrphans(ctx, style); err != nil { // of a run that was killed
		return Made{}, err
	}
	past, err := svc.past(ctx, style)
	if err != nil {
		return Made{}, err
	}
	authored, err := toShow(style, past)
	if err != nil {
		return Made{}, err
	}
	rounds, open := inRounds(style, rows, past)
	if open == 0 {
		return Made{}, nil
	}
	r, err := svc.begin(ctx, style, authored)
	if err != nil {
		return Made{}, err
	}
	bars := progress.Series{Out: svc.Progress}
	defer bars.Close()
	r.batch.Progress = func() { bars.Set("forward pairs", r.batch.Calls.Calls, open) }
	for i := 0; i < len(rounds) && err == nil && r.Stopped == nil; i++ {
		err = r.do(ctx, rounds[i])
	}
	return r.Made, err
}
