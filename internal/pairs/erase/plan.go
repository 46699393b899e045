package erase

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/idiolect/idiolect/internal/pairs"
	"github.com/idiolect/idiolect/internal/state/groups"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
)

// plan is what is to go. It cannot be worked out again from what is half erased, so Kafka keeps it until the end.
type plan struct {
	Style, Source string
	At            int64

	Gone   map[string]bool // the ids of the source's sentences, but for those that the style has from elsewhere
	Paired map[string]bool // those of them that another source has a pair for
	Texts  []string        // the sentences and rewrites that are to be nowhere
	Shared int             // the others, which stand in what stays too

	Shown   map[string]bool // the ids of the source's pairs, which the teacher of a forward pair may have seen
	Orphans map[string]int  // by id, the revision below which a forward pair is to go for that

	Jobs, Checkpoints []string       // that have learnt from it
	Kept              []string       // the other checkpoints. A group's job also makes other styles' classifiers
	Spaces            map[string]int // the dimensions, by embedder
}

func (p *plan) gone() (ids []string) {
	for id := range p.Gone {
		if !p.Paired[id] {
			ids = append(ids, id)
		}
	}
	return ids
}

func (p *plan) saw(shown []string) bool {
	return slices.ContainsFunc(shown, func(id string) bool { return p.Shown[id] })
}

// plan comes after forgetting. It goes by the topics, and so also finds what was forgotten long ago.
func (svc *Service) plan(ctx context.Context, rewrite *streams.Rewrite, style, source string) (*plan, error) {
	p := &plan{Style: style, Source: source, At: time.Now().UnixMilli(), Gone: map[string]bool{}, Paired: map[string]bool{}, Spaces: map[string]int{}}
	p.Shown, p.Orphans = map[string]bool{}, map[string]int{}
	history, err := svc.findSentences(ctx, p)
	if err == nil {
		err = svc.findModels(ctx, p, history)
	}
	if err == nil {
		err = findTexts(ctx, p, rewrite)
	}
	if err != nil || !svc.State.Styles.HasLanguage(style) {
		return p, err
	}
	space, err := svc.Spaces.Open(ctx, svc.State.Styles.Known(style))
	if err == nil {
		p.Spaces[space.Model] = space.Embedder.Dimensions()
	}
	return p, err
}

// findSentences returns the records of the style's pairs.
func (svc *Service) findSentences(ctx context.Context, p *plan) (history []streams.Entry[schemas.Pair], _ error) {
	err := topics.Sentences.Scan(ctx, svc.State.Kafka, func(s schemas.Sentence, _ streams.Record) error {
		if s.Style == p.Style && pairs.From(p.Source, s.Source) {
			p.Gone[schemas.SentenceID(s.Style, s.Text)] = true
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	err = topics.Pairs.Scan(ctx, svc.State.Kafka, func(pair schemas.Pair, record streams.Record) error {
		if pair.Style == p.Style {
			if pair.Retracted == "" && pairs.From(p.Source, pair.Source) {
				p.Gone[pair.SentenceID], p.Shown[pair.SentenceID] = true, true
			}
			if pair.Origin == schemas.OriginForward && p.saw(pair.Demonstrations) { // which came earlier in the style's partition
				p.Orphans[pair.SentenceID] = max(p.Orphans[pair.SentenceID], pair.Revision+1)
			}
			pair.Neutral, pair.Stylized, pair.Demonstrations, pair.Scores = "", "", nil, nil
			history = append(history, streams.Entry[schemas.Pair]{Event: pair, Record: streams.Record{Partition: record.Partition, Offset: record.Offset}})
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	collected, err := svc.State.Sentences(ctx, p.Style, func(string) bool { return true })
	if err != nil {
		return nil, err
	}
	for _, s := range collected {
		delete(p.Gone, s.ID)
	}
	standing, err := svc.State.Pairs.Current(ctx, p.Style)
	for _, pair := range standing {
		if p.Gone[pair.SentenceID] {
			p.Paired[pair.SentenceID] = true
		}
		// One that has outlasted the forgetting was shown the same sentence from another source.
		if pair.Origin == schemas.OriginForward && p.Orphans[pair.SentenceID] > pair.Revision {
			p.Orphans[pair.SentenceID] = pair.Revision
		}
	}
	return history, err
}

// findModels finds those that were trained on a pair that is to go, or that continue from one that was.
func (svc *Service) findModels(ctx context.Context, p *plan, history []streams.Entry[schemas.Pair]) error {
	r := p.rules()
	learnt := func(styles []string, data []schemas.Span) bool {
		stood := map[[2]string]schemas.Pair{}
		for _, entry := range history {
			pair, within := entry.Event, func(s schemas.Span) bool { return s.Partition == entry.Partition && entry.Offset < s.End }
			if old, seen := stood[[2]string{pair.SentenceID, pair.Origin}]; slices.ContainsFunc(data, within) && (!seen || pair.Revision > old.Revision) {
				stood[[2]string{pair.SentenceID, pair.Origin}] = pair
			}
		}
		lost := func(pair schemas.Pair) bool { return pair.Retracted == "" && r.pairLost(pair) }
		return slices.Contains(styles, p.Style) && (r.whole() || slices.ContainsFunc(slices.Collect(maps.Values(stood)), lost))
	}
	err := topics.Jobs.Scan(ctx, svc.State.Kafka, func(job schemas.Job, _ streams.Record) error {
		if learnt(groups.OfJob(job), job.Data) {
			p.Jobs = append(p.Jobs, job.ID)
		}
		return nil
	})
	if err != nil {
		return err
	}
	all, err := svc.State.Jobs.Checkpoints(ctx)
	tainted := map[string]bool{} // a pruned checkpoint has no files, and has passed on what it learnt
	for _, c := range all {
		tainted[c.ID] = c.ID != "" && (tainted[c.Settings["started_from"]] || groups.Has(c, p.Style) && (r.whole() || slices.Contains(p.Jobs, c.Job)))
		switch {
		case c.ID == "", len(c.Files) == 0 && c.Reason == erased: // it has failed, or been erased before
		case tainted[c.ID]:
			p.Checkpoints, p.Jobs = append(p.Checkpoints, c.ID), append(p.Jobs, c.Job)
		default:
			p.Kept = append(p.Kept, c.ID)
		}
	}
	return err
}

// findTexts gathers what the records that go have said, less what those that stay say too.
func findTexts(ctx context.Context, p *plan, rewrite *streams.Rewrite) error {
	r, going := p.rules(), map[string]bool{}
	err := observe(ctx, rewrite, func(event any, record streams.Record) {
		replacement, _ := r.byKind(event, record)
		staying := said(replacement)
		for _, text := range said(event) {
			if !slices.Contains(staying, text) {
				going[text] = true
			}
		}
		if e, ok := event.(schemas.Embedded); ok && replacement == nil && len(e.Vector) > 0 {
			p.Spaces[e.Embedder] = len(e.Vector)
		}
	})
	if err != nil {
		return err
	}
	delete(going, "")
	sought, all := newTexts(slices.Collect(maps.Keys(going))), len(going)
	err = observe(ctx, rewrite, func(event any, record streams.Record) {
		if replacement, owned := r.byKind(event, record); owned && !r.others(event) {
			sought.each(replacement, func(text string) { delete(going, text) })
		}
	})
	p.Texts, p.Shared = slices.Collect(maps.Keys(going)), all-len(going)
	return err
}

// said lists the sentences and rewrites in an event.
func said(event any) (all []string) {
	switch e := event.(type) {
	case schemas.Candidate:
		return []string{e.Text, e.Neutral}
	case schemas.Rejection:
		return []string{e.Text, e.Neutral}
	case schemas.Pair:
		return []string{e.Stylized, e.Neutral}
	case schemas.Reply:
		return []string{e.Text}
	case schemas.Correction:
		return []string{e.Input, e.Output}
	case schemas.Synthesis:
		return e.Sentences
	case schemas.Pool:
		for _, d := range e.Demonstrations {
			all = append(all, d.Stylized, d.Neutral)
		}
		return all
	}
	return []string{topics.SentenceOf(event).Text}
}

// observe visits every event that can be decoded.
func observe(ctx context.Context, rewrite *streams.Rewrite, visit func(any, streams.Record)) error {
	for _, topic := range topics.All {
		_, _, err := rewrite.Try(ctx, topic.Topic, func(event any, record streams.Record) (any, bool) {
			if event != nil {
				visit(event, record)
			}
			return nil, false
		})
		if err != nil {
			return err
		}
	}
	return nil
}
