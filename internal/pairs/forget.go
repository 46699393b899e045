package pairs

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/idiolect/idiolect/internal/pipeline"
	"github.com/idiolect/idiolect/internal/state"
	"github.com/idiolect/idiolect/internal/state/topics"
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
func (svc *Service) Forget(ctx context.Context, style, source string) (done Forgotten, err error) {
	sources := map[string]bool{}
	matches := func(place string) bool {
		sources[fileOf(place)] = true
		return From(source, place)
	}
	if source == "" || source == synthesize.Source {
		if err := svc.endSynthesis(ctx, style); err != nil {
			return done, err
		}
	}
	r, err := svc.revise(ctx, style)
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
	pool, err := svc.State.Pools.Whole(ctx, style)
	if err != nil {
		return done, err
	}
	for _, d := range pool.Demonstrations {
		if _, collected := r.sentences[d.SentenceID]; source == "" && !collected || r.unpaired[d.SentenceID] && !collected {
			r.retract(schemas.Sentence{ID: d.SentenceID, Style: style, Text: d.Stylized}) // which removes its vector
		}
	}
	referenced := source == "" && r.matched
	if referenced {
		if err := svc.setReference(ctx, style, ""); err != nil {
			return done, err
		}
	}
	if err := svc.retract(ctx, r); err != nil {
		return done, err
	}
	orphans, err := svc.ForgetOrphans(ctx, style)
	if done.Pairs += orphans; err != nil {
		return done, err
	}
	if source == "" || source == state.CorrectionsSource {
		if err := svc.forgetCorrections(ctx, style); err != nil {
			return done, err
		}
	}
	done.Demonstrations, err = svc.removeDemonstrations(ctx, style, func(d schemas.Demonstration) bool { return source == "" || r.retracted[d.SentenceID] })
	if err != nil {
		return done, err
	}
	unlearnt, err := svc.Train.Unlearn(ctx, style, done.Pairs > 0)
	if withdrawn := false; err == nil && source == "" {
		withdrawn, err = svc.Train.Withdraw(ctx, style)
		unlearnt = unlearnt || withdrawn
	}
	if err == nil && !unlearnt && !referenced && done == (Forgotten{}) {
		if err = fmt.Errorf("style %s has %w to forget", style, ErrNothing); len(sources) > 0 {
			err = fmt.Errorf("style %s has %w from %s: its sources are %.500s", style, ErrNothing, source, strings.Join(slices.Sorted(maps.Keys(sources)), ", "))
		}
	}
	if err != nil {
		return done, err
	}
	served, err := svc.Train.Catalog.Serving(ctx, style, schemas.KindGenerator)
	done.Served = served.ID
	return done, err
}

// ErrNothing is wrapped by the error of a Forget that finds nothing.
var ErrNothing = errors.New("nothing")

// From reports whether a record's place is in the source that a user has named. An empty source is all.
func From(source, place string) bool {
	return source == "" || fileOf(place) == filepath.Base(source) || place == source
}

// fileOf drops the line from a source.
func fileOf(source string) string {
	if rest := strings.TrimRight(source, "0123456789"); strings.HasSuffix(rest, ":") {
		return strings.TrimSuffix(rest, ":")
	}
	return source
}

// retract publishes the revisions, and waits until the embed stage, wherever it runs, has removed the vectors.
func (svc *Service) retract(ctx context.Context, r *revisions) error {
	var mu sync.Mutex
	waiting := maps.Clone(r.retracted)
	view, err := topics.Embedded.FollowRecent(ctx, svc.State.Kafka, 0, func(s schemas.Embedded, _ streams.Record) {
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
	return svc.Pipeline.Await(ctx, r.style, svc.Pipeline.Named("embed"), func(pipeline.Show) (bool, error) {
		mu.Lock()
		defer mu.Unlock()
		return len(waiting) == 0, nil
	})
}
