package forget

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/idiolect/idiolect/internal/pairs"
	"github.com/idiolect/idiolect/internal/state"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
)

// plan is what is to go. It cannot be worked out again from what is half erased, so Kafka keeps it until the end.
type plan struct {
	Style, Source string
	Named         string // the source as the user named it
	At            int64

	Gone   map[string]bool // the ids of the source's sentences, but for those that the style has from elsewhere
	Paired map[string]bool // those of them that another source has a pair for
	Texts  []string        // the sentences and rewrites that are to be nowhere
	Shared int             // the others, which stand in what stays too

	Shown     map[string]bool // the ids of the source's pairs, which the teacher of a forward pair may have seen
	Orphans   map[string]int  // by id, the revision below which a forward pair is to go for that
	Distilled map[string]int  // the same for a distilled pair, which goes with any forgetting

	Jobs, Checkpoints []string // that have learnt from it
	Kept              []string // the other checkpoints. A group's job also makes other styles' classifiers
	Bindings          []string // the names of those that the settings give the style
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
	p := &plan{Style: style, Source: source, At: time.Now().UnixMilli(), Gone: map[string]bool{}, Paired: map[string]bool{}}
	p.Shown, p.Orphans, p.Distilled = map[string]bool{}, map[string]int{}, map[string]int{}
	for _, b := range svc.Bindings {
		if b.Style == style {
			p.Bindings = append(p.Bindings, b.Name)
		}
	}
	err := svc.findSentences(ctx, p)
	if err == nil {
		err = svc.findModels(ctx, p)
	}
	if err == nil {
		err = findTexts(ctx, p, rewrite)
	}
	return p, err
}

func (svc *Service) findSentences(ctx context.Context, p *plan) error {
	err := topics.Sentences.Scan(ctx, svc.Kafka, func(s schemas.Sentence, _ streams.Record) error {
		if s.Style == p.Style && pairs.From(p.Source, s.Source) {
			p.Gone[schemas.SentenceID(s.Style, s.Text)] = true
		}
		return nil
	})
	if err != nil {
		return err
	}
	err = topics.Pairs.Scan(ctx, svc.Kafka, func(pair schemas.Pair, _ streams.Record) error {
		if pair.Style == p.Style {
			if pair.Retracted == "" && pairs.From(p.Source, pair.Source) {
				p.Gone[pair.SentenceID], p.Shown[pair.SentenceID] = true, true
			}
			if pair.Origin == schemas.OriginForward && p.saw(pair.Demonstrations) { // which came earlier in the style's partition
				p.Orphans[pair.SentenceID] = max(p.Orphans[pair.SentenceID], pair.Revision+1)
			} else if pair.Origin == schemas.OriginDistilled && pair.Retracted == schemas.RetractedForgotten {
				p.Distilled[pair.SentenceID] = max(p.Distilled[pair.SentenceID], pair.Revision)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	collected, err := state.Sentences(ctx, svc.Kafka, p.Style, func(string) bool { return true })
	if err != nil {
		return err
	}
	for _, s := range collected {
		delete(p.Gone, s.ID)
	}
	standing, err := svc.Stored.Current(ctx, p.Style)
	for _, pair := range standing {
		if p.Gone[pair.SentenceID] {
			p.Paired[pair.SentenceID] = true
		}
		// One that has outlasted the forgetting was shown the same sentence from another source.
		if pair.Origin == schemas.OriginForward && p.Orphans[pair.SentenceID] > pair.Revision {
			p.Orphans[pair.SentenceID] = pair.Revision
		}
	}
	return err
}

// findModels finds all that the style's forgetting has tainted, and the jobs that may have left such weights.
func (svc *Service) findModels(ctx context.Context, p *plan) error {
	r := p.rules()
	taint, err := svc.taint(ctx, p.Style, p.Source, func(pair schemas.Pair) bool { return pair.Retracted == "" && r.pairLost(pair) })
	if err != nil {
		return err
	}
	err = topics.Jobs.Scan(ctx, svc.Kafka, func(job schemas.Job, _ streams.Record) error {
		if taint.HasJob(job) {
			p.Jobs = append(p.Jobs, job.ID)
		}
		return nil
	})
	if err != nil {
		return err
	}
	all, err := svc.Jobs.Checkpoints(ctx)
	for _, k := range all {
		switch {
		case k.ID == "", isErased(k):
		case taint.Has(k):
			p.Checkpoints, p.Jobs = append(p.Checkpoints, k.ID), append(p.Jobs, k.Job)
		default:
			p.Kept = append(p.Kept, k.ID)
		}
	}
	return err
}

func isErased(k schemas.Checkpoint) bool { return len(k.Files) == 0 && k.Reason == erased }

// findTexts gathers what the records that go have said, less what the style's own text says too. An echo of it in a reply or a reason is not that.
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
	})
	if err != nil {
		return err
	}
	delete(going, "")
	sought, all := newTexts(slices.Collect(maps.Keys(going))), len(going)
	err = observe(ctx, rewrite, func(event any, record streams.Record) {
		switch event.(type) {
		case schemas.Sentence, schemas.Pair, schemas.Pool, schemas.Correction, schemas.Synthesis, schemas.Reference:
			if replacement, owned := r.byKind(event, record); owned && !r.others(event) {
				sought.each(replacement, func(text string) { delete(going, text) })
			}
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

// tryAll counts what an edit would do to all the topics.
func tryAll(ctx context.Context, rewrite *streams.Rewrite, edit streams.Edit) (records, changes int, _ error) {
	for _, topic := range topics.All {
		read, changed, err := rewrite.Try(ctx, topic.Topic, edit)
		if records, changes = records+read, changes+changed; err != nil {
			return records, changes, err
		}
	}
	return records, changes, nil
}

// observe visits every event that can be decoded.
func observe(ctx context.Context, rewrite *streams.Rewrite, visit func(any, streams.Record)) error {
	_, _, err := tryAll(ctx, rewrite, func(event any, record streams.Record) (any, bool) {
		if event != nil {
			visit(event, record)
		}
		return nil, false
	})
	return err
}
