package state

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"sort"

	"github.com/idiolect/idiolect/internal/topics"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
)

// Pairs knows where each model's current pairs lie in their topic. Their text stays there.
type Pairs struct {
	table
	client  *streams.Client
	byModel map[string]*pairSet
}

func newPairs(state *State) *Pairs {
	p := &Pairs{client: state.client, byModel: map[string]*pairSet{}}
	fold(state, &p.table, topics.Pairs, func(pair schemas.Pair, record streams.Record) { at(p.byModel, pair.Style).add(pair, record) })
	return p
}

// Since counts a model's distinct pairs that lie beyond the spans.
func (p *Pairs) Since(ctx context.Context, model string, spans []schemas.Span) (count int, err error) {
	err = p.read(ctx, func() {
		if set := p.byModel[model]; set != nil {
			count = set.since(spans)
		}
	})
	return count, err
}

// Snapshot names all of a model's pairs.
func (p *Pairs) Snapshot(ctx context.Context, model string) (spans []schemas.Span, pairs int, digest string, err error) {
	err = p.read(ctx, func() {
		set := p.byModel[model]
		if set == nil {
			set = new(pairSet)
		}
		spans, pairs, digest = set.spans(), len(set.current), set.digest()
	})
	return spans, pairs, digest, err
}

// Models lists the models that have pairs.
func (p *Pairs) Models(ctx context.Context) (models []string, err error) {
	err = p.read(ctx, func() { models = slices.Sorted(maps.Keys(p.byModel)) })
	return models, err
}

// Current returns a model's pairs, oldest first.
func (p *Pairs) Current(ctx context.Context, model string) ([]schemas.Pair, error) {
	spans, _, digest, err := p.Snapshot(ctx, model)
	if err != nil {
		return nil, err
	}
	pairs, _, err := p.Read(ctx, schemas.Job{Model: model, Data: spans, Digest: digest}, nil)
	return pairs, err
}

// Read returns exactly the job's pairs, apart by whether they lie within the seen spans.
func (p *Pairs) Read(ctx context.Context, job schemas.Job, seen []schemas.Span) (fresh, earlier []schemas.Pair, err error) {
	var set pairSet
	content := map[*placedPair]schemas.Pair{}
	for _, span := range job.Data {
		err := topics.Pairs.ScanPartition(ctx, p.client, span.Partition, span.End, func(pair schemas.Pair, record streams.Record) error {
			if pair.Style == job.Model {
				content[set.add(pair, record)] = pair
			}
			return nil
		})
		if err != nil {
			return nil, nil, err
		}
	}
	if set.digest() != job.Digest {
		return nil, nil, fmt.Errorf("the pairs topic no longer holds the %d pairs that the job names: restore it, or train again", job.Pairs)
	}
	for _, span := range set.spans() {
		for _, placed := range set.log[span.Partition] {
			switch {
			case placed.superseded:
			case placed.offset < endOf(seen, span.Partition):
				earlier = append(earlier, content[placed])
			default:
				fresh = append(fresh, content[placed])
			}
		}
	}
	return fresh, earlier, nil
}

// pairSet decides which records are a model's current pairs.
type pairSet struct {
	current map[string]*placedPair // by sentence id and origin
	log     map[int][]*placedPair  // by partition, in order of offset
}

type placedPair struct {
	offset     int64
	revision   int
	superseded bool
}

// add returns nil for a repeat or a stale revision.
func (s *pairSet) add(pair schemas.Pair, record streams.Record) *placedPair {
	if s.current == nil {
		s.current, s.log = map[string]*placedPair{}, map[int][]*placedPair{}
	}
	key := pair.SentenceID + " " + pair.Origin
	if old := s.current[key]; old != nil {
		if pair.Revision <= old.revision {
			return nil
		}
		old.superseded = true
	}
	placed := &placedPair{offset: record.Offset, revision: pair.Revision}
	s.current[key], s.log[record.Partition] = placed, append(s.log[record.Partition], placed)
	return placed
}

func (s *pairSet) since(spans []schemas.Span) (count int) {
	for partition, log := range s.log {
		end := endOf(spans, partition)
		for _, placed := range log[sort.Search(len(log), func(i int) bool { return log[i].offset >= end }):] {
			if !placed.superseded {
				count++
			}
		}
	}
	return count
}

func (s *pairSet) spans() (spans []schemas.Span) {
	for _, partition := range slices.Sorted(maps.Keys(s.log)) {
		log := s.log[partition]
		spans = append(spans, schemas.Span{Partition: partition, End: log[len(log)-1].offset + 1})
	}
	return spans
}

// digest is stored in jobs and checkpoints, so a new recipe needs a new prefix.
func (s *pairSet) digest() string {
	sum := sha256.New()
	for _, key := range slices.Sorted(maps.Keys(s.current)) {
		_, _ = fmt.Fprintln(sum, key, s.current[key].revision)
	}
	return fmt.Sprintf("d1-%x", sum.Sum(nil)[:16])
}

func endOf(spans []schemas.Span, partition int) int64 {
	for _, span := range spans {
		if span.Partition == partition {
			return span.End
		}
	}
	return 0
}
