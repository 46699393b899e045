package pairs

import (
	"context"
	"maps"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/idiolect/idiolect/internal/pipeline"
	"github.com/idiolect/idiolect/internal/state"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/processors/synthesize"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
)

// Retracted counts what a retraction takes.
type Retracted struct{ Sentences, Pairs, Demonstrations int }

// Retraction is what it takes to forget one source of a style, or all if that is empty.
type Retraction struct {
	Retracted

	source    string
	revisions *revisions
	ids       map[[2]string]bool // of the pairs, with their origins
}

// Empty reports whether the style has nothing of the source now.
func (r *Retraction) Empty() bool {
	return r.Retracted == Retracted{} && (r.source != "" || !r.revisions.matched)
}

// Takes reports whether a record of a pair, which may have been superseded, is among what is to be forgotten.
func (r *Retraction) Takes(pair schemas.Pair) bool {
	return pair.Style == r.revisions.style && pair.Retracted == "" && (From(r.source, pair.Source) || r.ids[[2]string{pair.SentenceID, pair.Origin}])
}

func (r *Retraction) takesDemonstration(d schemas.Demonstration) bool {
	return r.source == "" || r.revisions.retracted[d.SentenceID]
}

// Retraction changes nothing.
func (svc *Service) Retraction(ctx context.Context, style, source string) (*Retraction, error) {
	r, err := svc.revise(ctx, style)
	if err != nil {
		return nil, err
	}
	plan := &Retraction{source: source, revisions: r, ids: map[[2]string]bool{}}
	for _, s := range r.sentences {
		if From(source, s.Source) {
			r.forget(s)
			plan.Sentences++
		}
	}
	gone := Gone{}
	for _, pair := range r.pairs { // a forward pair comes after those that its teacher was shown
		if From(source, pair.Source) || pair.Origin == schemas.OriginForward && gone.Any(pair.Demonstrations) {
			r.forgetPair(pair)
			gone[pair.SentenceID] = gone[pair.SentenceID] || pair.Origin != schemas.OriginForward
			plan.Pairs++
		}
	}
	for _, pair := range r.pairs { // an adapter's rewrites may carry anything that it has learnt
		if pair.Origin == schemas.OriginDistilled && plan.Pairs > 0 && !From(source, pair.Source) {
			r.forgetPair(pair)
			plan.Pairs++
		}
	}
	for _, pair := range r.revised {
		plan.ids[[2]string{pair.SentenceID, pair.Origin}] = true
	}
	pool, err := svc.Pools.Whole(ctx, style)
	for _, d := range pool.Demonstrations {
		if _, collected := r.sentences[d.SentenceID]; !collected && (source == "" || r.unpaired[d.SentenceID]) {
			r.retract(schemas.Sentence{ID: d.SentenceID, Style: style, Text: d.Stylized}) // which removes its vector
		}
		if plan.takesDemonstration(d) {
			plan.Demonstrations++
		}
	}
	return plan, err
}

// StopMaking ends the synthesis that would add to a source, and so comes before its retraction is worked out.
func (svc *Service) StopMaking(ctx context.Context, style, source string) error {
	if source != "" && source != synthesize.Source {
		return nil
	}
	return svc.endSynthesis(ctx, style)
}

// Retract returns once the vectors are gone too. Interrupted, it leaves something for the next retraction to find and finish.
func (svc *Service) Retract(ctx context.Context, r *Retraction) error {
	style := r.revisions.style
	if r.source == "" && r.revisions.matched {
		if err := svc.setReference(ctx, style, ""); err != nil {
			return err
		}
	}
	if err := svc.retract(ctx, r.revisions); err != nil {
		return err
	}
	if _, err := svc.ForgetOrphans(ctx, style); err != nil {
		return err
	} else if err := svc.ForgetDistilled(ctx, style); err != nil {
		return err
	}
	if r.source == "" || r.source == state.CorrectionsSource {
		if err := svc.forgetCorrections(ctx, style); err != nil {
			return err
		}
	}
	_, err := svc.removeDemonstrations(ctx, style, r.takesDemonstration)
	return err
}

// withFolder matches a source as corpus.FileSource names it.
var withFolder = regexp.MustCompile(`^[^/]*@[0-9a-f]{6}/`)

// From reports whether a record's place is in a source. An empty source is all, and one with a folder of another form stands for its name.
func From(source, place string) bool {
	return source == "" || FileOf(place) == source || place == source || !withFolder.MatchString(source) && FileOf(place) == filepath.Base(source)
}

// FileOf drops the line from a place.
func FileOf(place string) string {
	if rest := strings.TrimRight(place, "0123456789"); strings.HasSuffix(rest, ":") {
		return strings.TrimSuffix(rest, ":")
	}
	return place
}

// retract publishes the revisions, and waits until the embed stage, wherever it runs, has removed the vectors.
func (svc *Service) retract(ctx context.Context, r *revisions) error {
	var mu sync.Mutex
	waiting := maps.Clone(r.retracted)
	view, err := topics.Embedded.FollowRecent(ctx, svc.Kafka, 0, func(s schemas.Embedded, _ streams.Record) {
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
