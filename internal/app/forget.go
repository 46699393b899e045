package app

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/idiolect/idiolect/internal/topics"
	"github.com/idiolect/idiolect/processors/synthesize"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
)

// Forgotten is what Forget did.
type Forgotten struct {
	Sentences, Pairs, Demonstrations int
	Served                           string // the checkpoint that is served afterwards; empty if none is
}

// Forget retracts a style's sentences, pairs and demonstrations: those of one source, or all if that is empty.
// It returns once their vectors are gone, and no model that learnt from them is served. Interrupted, it can be run again.
func (a *App) Forget(ctx context.Context, style, source string) (done Forgotten, err error) {
	sources := map[string]bool{}
	matches := func(place string) bool {
		sources[fileOf(place)] = true
		return source == "" || fileOf(place) == filepath.Base(source) || place == source
	}
	if source == "" || source == synthesize.Source {
		if err := a.endSynthesis(ctx, style); err != nil {
			return done, err
		}
	}
	r, err := a.revising(ctx, style)
	if err != nil {
		return done, err
	}
	for _, s := range r.sentences {
		if matches(s.Source) {
			r.forget(s)
			done.Sentences++
		}
	}
	for _, pair := range r.pairs {
		if matches(pair.Source) {
			r.forgetPair(pair)
			done.Pairs++
		}
	}
	pool, err := a.State.Pools.Whole(ctx, style)
	if err != nil {
		return done, err
	}
	for _, d := range pool.Demonstrations {
		if _, collected := r.sentences[d.SentenceID]; source == "" && !collected || r.unpaired[d.SentenceID] && !collected {
			r.retract(schemas.Sentence{ID: d.SentenceID, Style: style, Text: d.Stylized}) // which removes its vector
		}
	}
	if err := a.retract(ctx, r); err != nil {
		return done, err
	}
	done.Demonstrations, err = a.removeDemonstrations(ctx, style, func(d schemas.Demonstration) bool { return source == "" || r.retracted[d.SentenceID] })
	if err != nil {
		return done, err
	}
	unlearnt, err := a.unlearn(ctx, style, done.Pairs > 0)
	if err == nil && !unlearnt && done == (Forgotten{}) {
		if err = fmt.Errorf("style %s has nothing to forget", style); len(sources) > 0 {
			err = fmt.Errorf("style %s has nothing from %s: its sources are %.500s", style, source, strings.Join(slices.Sorted(maps.Keys(sources)), ", "))
		}
	}
	if err != nil {
		return done, err
	}
	served, err := a.State.Jobs.Served(ctx, style)
	done.Served = served.ID
	return done, err
}

// fileOf drops the line from a source.
func fileOf(source string) string {
	if rest := strings.TrimRight(source, "0123456789"); strings.HasSuffix(rest, ":") {
		return strings.TrimSuffix(rest, ":")
	}
	return source
}

// retract publishes the revisions, and waits until the embed stage, wherever it runs, has removed the vectors.
func (a *App) retract(ctx context.Context, r *revising) error {
	var mu sync.Mutex
	waiting := maps.Clone(r.retracted)
	view, err := topics.Embedded.FollowRecent(ctx, a.Kafka, 0, func(s schemas.Embedded, _ streams.Record) {
		mu.Lock()
		defer mu.Unlock()
		if s.Retracted {
			delete(waiting, s.ID)
		}
	})
	if err != nil {
		return err
	}
	defer view.Close()
	if err := r.publish(ctx); err != nil {
		return err
	}
	return a.await(ctx, r.style, []string{"embed"}, func(*listener) (bool, error) {
		mu.Lock()
		defer mu.Unlock()
		return len(waiting) == 0, nil
	})
}

// unlearn replaces or withdraws the models that have learnt from forgotten pairs, and reports whether there were any.
func (a *App) unlearn(ctx context.Context, style string, justForgot bool) (found bool, err error) {
	if job, running, err := a.State.Jobs.Last(ctx, style); err != nil {
		return false, err
	} else if running && justForgot { // the first ending wins, so whatever it comes to is never served
		for _, kind := range []string{schemas.KindClassifier, schemas.KindGenerator} {
			ending := schemas.Checkpoint{Model: style, Kind: kind, Job: job.ID, Status: schemas.StatusDeclined, Reason: "some of its pairs were forgotten", At: now()}
			if err := topics.Checkpoints.Publish(ctx, a.Kafka, ending); err != nil {
				return false, err
			}
		}
	}
	pairs, err := a.State.Pairs.Since(ctx, style, nil)
	for _, kind := range []string{schemas.KindGenerator, schemas.KindClassifier} {
		var served schemas.Checkpoint
		var tainted bool
		if err == nil {
			served, err = a.inUse(ctx, style, kind)
		}
		if err == nil {
			tainted, err = a.tainted(ctx, served)
		}
		switch found = found || tainted; {
		case err != nil || !tainted:
		case kind == schemas.KindGenerator && pairs > 0:
			_, err = a.Train(ctx, style, false)
		default:
			err = topics.Checkpoints.Publish(ctx, a.Kafka, schemas.Checkpoint{Model: style, Kind: kind, Action: schemas.ActionWithdraw, Replaces: served.ID, At: now()})
		}
	}
	return found, err
}

// tainted reports whether a checkpoint has learnt from a pair that was forgotten since.
func (a *App) tainted(ctx context.Context, checkpoint schemas.Checkpoint) (bool, error) {
	if checkpoint.ID == "" {
		return false, nil
	}
	_, _, retractions, err := a.State.Pairs.Against(ctx, checkpoint.Model, checkpoint.Data)
	return slices.ContainsFunc(retractions, func(r schemas.Pair) bool { return r.Retracted == schemas.RetractedForgotten }), err
}
