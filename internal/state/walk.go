package state

import (
	"cmp"
	"context"
	"fmt"
	"hash/maphash"
	"slices"

	"github.com/idiolect/idiolect/internal/state/dataset"
	"github.com/idiolect/idiolect/internal/state/groups"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
)

// Current returns a style's pairs, oldest first.
func (p *Pairs) Current(ctx context.Context, style string) ([]schemas.Pair, error) {
	walk, _, err := p.Against(ctx, nil, style)
	if err != nil {
		return nil, err
	}
	pairs, _, err := dataset.Collect(walk)
	return pairs, err
}

// Against is Walk for all the pairs that some styles have now.
func (p *Pairs) Against(ctx context.Context, seen []schemas.Span, styles ...string) (dataset.Walk, []schemas.Pair, error) {
	spans, count, digest, err := p.Snapshot(ctx, styles...)
	if err != nil {
		return nil, nil, err
	}
	return p.Walk(ctx, schemas.Job{Styles: styles, Data: spans, Pairs: count, Digest: digest}, seen)
}

// Walk goes through exactly the job's pairs, reading them from their topic at each call. The earlier ones are those within the seen spans.
// It also returns later retractions of such pairs: the first for each style and reason. It needs no index.
func (p *Pairs) Walk(ctx context.Context, job schemas.Job, seen []schemas.Span) (_ dataset.Walk, retractions []schemas.Pair, _ error) {
	ends, err := topics.Pairs.Ends(ctx, p.state.Kafka)
	if err != nil {
		return nil, nil, err
	}
	styles := groups.OfJob(job)
	// A span that the topic lacks is left out, and the digest will not match.
	spans := slices.DeleteFunc(slices.Clone(job.Data), func(s schemas.Span) bool { return s.Partition < 0 || s.Partition >= len(ends) })
	var records int64
	for i, span := range spans {
		spans[i].End = max(0, min(span.End, ends[span.Partition]))
		records += spans[i].End
	}
	scan := func(visit func(pair schemas.Pair, place int, earlier bool)) (err error) {
		for i, place := 0, 0; err == nil && i < len(spans); i++ {
			err = topics.Pairs.ScanPartition(ctx, p.state.Kafka, spans[i].Partition, spans[i].End, func(pair schemas.Pair, record streams.Record) error {
				if slices.Contains(styles, pair.Style) {
					visit(pair, place, record.Offset < endOf(seen, record.Partition))
					place++
				}
				return nil
			})
		}
		return err
	}

	versions, seed := make([]version, 0, min(records, int64(max(0, job.Pairs))*9/8)), maphash.MakeSeed()
	err = scan(func(pair schemas.Pair, place int, earlier bool) {
		identity := maphash.Comparable(seed, [3]string{pair.Style, pair.SentenceID, pair.Origin})
		versions = append(versions, version{identity, pair.Revision, uint32(place), earlier, pair.Retracted != ""})
	})
	if err != nil {
		return nil, nil, err
	}
	counts, sum := counting(versions), digest{}
	err = scan(func(pair schemas.Pair, place int, _ bool) {
		alike := func(other schemas.Pair) bool { return other.Style == pair.Style && other.Retracted == pair.Retracted }
		switch {
		case place >= len(counts) || !counts[place]:
		case pair.Retracted == "":
			sum.toggle(pair, pair.Revision)
		case !slices.ContainsFunc(retractions, alike):
			retractions = append(retractions, pair)
		}
	})
	if err != nil {
		return nil, nil, err
	} else if sum.String() != job.Digest {
		return nil, nil, fmt.Errorf("the pairs topic no longer holds the %d pairs that the job names: restore it, or train again", job.Pairs)
	}
	return func(visit func(schemas.Pair, bool)) error {
		return scan(func(pair schemas.Pair, place int, earlier bool) {
			if place < len(counts) && counts[place] && pair.Retracted == "" {
				visit(pair, earlier)
			}
		})
	}, retractions, nil
}

// version is what it takes to tell whether a record of a pair counts. Two identities with one hash would fail the digest.
type version struct {
	identity           uint64
	revision           int
	place              uint32
	earlier, retracted bool
}

// counting marks, by place, each pair's standing record, and each retraction of a pair that stood at the end of the seen spans.
func counting(versions []version) []bool {
	slices.SortFunc(versions, func(a, b version) int {
		return cmp.Or(cmp.Compare(a.identity, b.identity), cmp.Compare(a.place, b.place))
	})
	counts := make([]bool, len(versions))
	var latest version
	var learnt bool
	for i, v := range versions {
		switch {
		case i == 0 || v.identity != latest.identity:
			learnt = false
		case v.revision <= latest.revision:
			continue
		case !latest.retracted:
			counts[latest.place] = false
		}
		if latest = v; v.earlier {
			learnt = !v.retracted
		}
		counts[v.place] = !v.retracted || learnt
	}
	return counts
}

func endOf(spans []schemas.Span, partition int) int64 {
	for _, span := range spans {
		if span.Partition == partition {
			return span.End
		}
	}
	return 0
}
