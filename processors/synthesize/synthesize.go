// Package synthesize has the teacher write new sentences in a style, a round at a time.
//
// It has two steps. Write answers a request with a round. Release sends a round's sentences into the
// stream, and asks for the next. A round is recorded before it is released, so a crash repeats nothing.
package synthesize

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/vectors/sampling"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/vectorstore"
)

const (
	// Source is what synthetic sentences have in place of a file's name.
	Source = "synthesis"

	// A round is barren if under a fifth of its answers are new, and synthesis stops after so many requests in such rounds.
	fertileShare = 0.2
	mostBarren   = 48
)

// Processor is the synthesize stage, for the styles of one embedder. Do not copy it after first use.
type Processor struct {
	Rounds interface {
		// Last returns a style's latest round, which is zero if there is none.
		Last(ctx context.Context, style string) (schemas.Synthesis, error)
	}
	Store interface {
		sampling.Store
		Upsert(ctx context.Context, points []vectorstore.Point) error
		Search(ctx context.Context, filter vectorstore.Filter, vectors [][]float32, limit int) ([][]vectorstore.Match, error)
	}
	Embedder interface {
		Embed(ctx context.Context, texts []string) ([][]float32, error)
	}
	Teacher interface {
		// Compose pays for a style's request of one name once. It returns nothing if the answer holds no sentence.
		Compose(ctx context.Context, style, name string, examples []string, topic int) (string, error)
	}
	// Paired reports whether one of the author's sentences has passed the filter and the gate.
	Paired func(ctx context.Context, style, id string) (bool, error)

	Deny          DenyList
	MaxSimilarity float64 // above which a sentence repeats another
	Requests      int     // in a round

	mu    sync.Mutex
	seeds map[string]seeds
}

// Dry reports whether a style has stopped giving new sentences. It gets another chance with another target, or a quarter more of the author's sentences.
func Dry(last schemas.Synthesis, target, collected int) bool {
	return last.Barren >= mostBarren && target == last.Target && 4*collected <= 5*last.Collected
}

// Write emits the round that a request calls for, if one is due. Calls for one style must not overlap.
func (p *Processor) Write(ctx context.Context, request schemas.SynthesisRequest, target int) ([]schemas.Synthesis, error) {
	last, err := p.Rounds.Last(ctx, request.Style)
	if err != nil || last.Written >= target || request.Round != 0 && request.Round <= last.Round {
		return nil, err
	}
	round := schemas.Synthesis{Style: request.Style, Round: last.Round + 1, Target: target, Dropped: map[string]float64{}}
	if round.Collected, err = sampling.Count(ctx, p.Store, round.Style); err != nil || Dry(last, target, round.Collected) {
		return nil, err
	}
	requests := min(p.Requests, target-last.Written)
	answers, err := p.ask(ctx, round, requests)
	if errors.Is(err, fault.ErrBudget) {
		err = fault.Wait(time.Second, "a larger budget")
	}
	if err == nil {
		round.Sentences, err = p.novel(ctx, last, answers, round)
	}
	if round.Written = last.Written + len(round.Sentences); float64(len(round.Sentences)) < fertileShare*float64(requests) {
		if round.Barren = requests; last.Barren < mostBarren {
			round.Barren += last.Barren
		}
	}
	return []schemas.Synthesis{round}, err
}

func (p *Processor) ask(ctx context.Context, round schemas.Synthesis, requests int) ([]string, error) {
	seeds, err := p.seedsOf(ctx, round.Style, round.Collected)
	if err != nil {
		return nil, err
	}
	answers := make([]string, requests)
	if len(seeds) == 0 { // which makes the round barren
		return answers, nil
	}
	var group errgroup.Group // one failure does not cancel calls that are being paid for
	for i := range answers {
		group.Go(func() (err error) {
			answers[i], err = p.Teacher.Compose(ctx, round.Style, fmt.Sprint(round.Round, "-", i), draw(seeds, round.Round, i), (round.Round-1)*p.Requests+i)
			if fault.IsPermanent(err) {
				return nil
			}
			return err
		})
	}
	return answers, group.Wait()
}

// Release emits a round's sentences, and the request for the next round.
func (p *Processor) Release(ctx context.Context, round schemas.Synthesis) ([]schemas.Event, error) {
	last, err := p.Rounds.Last(ctx, round.Style)
	if err != nil || last.Round == round.Round && !slices.Equal(last.Sentences, round.Sentences) { // another of its number stands
		return nil, err
	}
	var events []schemas.Event
	for _, text := range round.Sentences {
		events = append(events, schemas.Sentence{
			ID: schemas.SentenceID(round.Style, text), Style: round.Style, Text: text, Source: fmt.Sprint(Source, ":", round.Round), Synthetic: true,
		})
	}
	return append(events, schemas.SynthesisRequest{Style: round.Style, Round: round.Round + 1}), nil
}
