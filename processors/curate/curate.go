// Package curate builds a style's first pool of demonstrations, and releases the sentences that
// were parked for want of a pool or a budget.
package curate

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/kmeans"
	"github.com/idiolect/idiolect/internal/prose"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/vectorstore"
)

const (
	sentencesPerCluster = 6
	fewestClusters      = 8
	// mostClustered bounds the work. Sentences are taken in order of their hashes, so they are a fair sample.
	mostClustered = 10_000
)

// Processor is the curate stage.
type Processor struct {
	Pools interface {
		// Pool returns a style's demonstrations, and whether the pool is ready for use.
		Pool(ctx context.Context, style string) ([]schemas.Demonstration, bool, error)
	}
	Store interface {
		Count(ctx context.Context, filter vectorstore.Filter) (int, error)
		Scan(ctx context.Context, filter vectorstore.Filter, visit func(vectorstore.Point) error) error
	}
	Teacher interface {
		Rewrite(ctx context.Context, sentence schemas.Sentence, shown []schemas.Demonstration) (schemas.Candidate, error)
	}
	// Allow fails with fault.ErrBudget while a style may not spend any more.
	Allow func(ctx context.Context, style string) error
	// Judge emits a Pair for each sound draft. A bad demonstration would mislead every later request.
	Judge func(ctx context.Context, drafts []schemas.Candidate) ([]schemas.Event, error)

	Size      int           // the most demonstrations to draft
	Sentences int           // a pool is built once a style has this many sentences,
	Wait      time.Duration // or once one of them has waited this long
}

// Process emits a Pool for each style that lacks one, and then each sentence as Accepted again.
func (p Processor) Process(ctx context.Context, parked []schemas.Parked) ([]schemas.Event, error) {
	events, err := p.release(ctx, parked)
	if errors.Is(err, fault.ErrBudget) {
		err = fault.Wait(time.Second, "a larger budget")
	}
	return events, err
}

func (p Processor) release(ctx context.Context, parked []schemas.Parked) ([]schemas.Event, error) {
	since := map[string]int64{}
	for _, s := range parked {
		if at, ok := since[s.Style]; !ok || s.At < at {
			since[s.Style] = s.At
		}
	}
	var due []string
	for style, at := range since {
		if err := p.Allow(ctx, style); err != nil {
			return nil, err
		}
		_, ready, err := p.Pools.Pool(ctx, style)
		if err != nil {
			return nil, err
		}
		if ready {
			continue
		}
		count, err := p.Store.Count(ctx, vectorstore.Filter{Style: style, Kind: vectorstore.KindSentence})
		if err != nil {
			return nil, err
		}
		if count < p.Sentences && time.Since(time.UnixMilli(at)) < p.Wait {
			return nil, fault.Wait(250*time.Millisecond, "more sentences of "+style)
		}
		due = append(due, style)
	}
	var events []schemas.Event
	for _, style := range due {
		pool, err := p.build(ctx, style)
		if err != nil {
			return nil, err
		}
		events = append(events, pool)
	}
	for _, s := range parked {
		events = append(events, s.Accepted)
	}
	return events, nil
}

func (p Processor) build(ctx context.Context, style string) (schemas.Pool, error) {
	pool := schemas.Pool{Style: style, Origin: schemas.OriginTeacher}
	typical, err := p.typical(ctx, style)
	if err != nil {
		return pool, err
	}
	drafts := make([]schemas.Candidate, len(typical))
	var group errgroup.Group // one failure does not cancel calls that are being paid for
	for i, sentence := range typical {
		group.Go(func() (err error) {
			if drafts[i], err = p.Teacher.Rewrite(ctx, sentence, nil); fault.IsPermanent(err) {
				return nil // the pool does without this sentence; invert will report it
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return pool, err
	}
	verdicts, err := p.Judge(ctx, slices.DeleteFunc(drafts, func(d schemas.Candidate) bool { return d.ID == "" }))
	for _, verdict := range verdicts {
		// A copy would teach the teacher to change nothing.
		if pair, ok := verdict.(schemas.Pair); ok && !prose.Same(pair.Neutral, pair.Stylized) {
			pool.Demonstrations = append(pool.Demonstrations,
				schemas.Demonstration{SentenceID: pair.SentenceID, Stylized: pair.Stylized, Neutral: pair.Neutral, Teacher: pair.Teacher})
		}
	}
	return pool, err
}

// typical returns the sentence nearest the centre of each cluster of a style's sentences.
func (p Processor) typical(ctx context.Context, style string) ([]schemas.Sentence, error) {
	var points []vectorstore.Point
	trim := func() {
		slices.SortFunc(points, func(a, b vectorstore.Point) int { return strings.Compare(a.ID, b.ID) })
		points = points[:min(len(points), mostClustered)]
	}
	err := p.Store.Scan(ctx, vectorstore.Filter{Style: style, Kind: vectorstore.KindSentence}, func(point vectorstore.Point) error {
		if points = append(points, point); len(points) == 2*mostClustered {
			trim()
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	trim()
	vectors := make([][]float32, len(points))
	for i, point := range points {
		vectors[i] = point.Vector
	}
	var sentences []schemas.Sentence
	for _, i := range kmeans.Representatives(vectors, min(p.Size, max(fewestClusters, len(points)/sentencesPerCluster))) {
		sentences = append(sentences, schemas.Sentence{ID: points[i].ID, Style: style, Text: points[i].Text})
	}
	return sentences, nil
}
