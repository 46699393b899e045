package pairs

import (
	"cmp"
	"context"
	"log/slog"
	"maps"
	"slices"
	"time"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/state"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
)

const mendInterval = 5 * time.Second

// KeepWhole takes up the sentences whose records have expired or been lost, until ctx ends. The stages report what keeps it from that.
func (svc *Service) KeepWhole(ctx context.Context) {
	lost := slices.ContainsFunc(svc.Kafka.Damage(), func(d streams.Damage) bool { return d.Topic == topics.Sentences.Name })
	for sent := map[string]int{}; ctx.Err() == nil; fault.Sleep(ctx, mendInterval) {
		lost = lost && svc.restoreSentences(ctx) != nil
		_ = svc.takeUp(ctx, sent)
	}
}

// takeUp sends the sentences that are pending while nothing is on its way through again, as the same revision. Sent holds how many
// each style had the last time, so that those which this cannot help are not sent for ever.
func (svc *Service) takeUp(ctx context.Context, sent map[string]int) error {
	var stranded map[string]state.Tally
	look := func() (err error) {
		stranded, _, err = svc.Ledger.Tallies(ctx)
		maps.DeleteFunc(stranded, func(style string, tally state.Tally) bool {
			if tally.Pending == 0 {
				delete(sent, style)
			}
			return tally.Pending == sent[style]
		})
		return err
	}
	if err := look(); err != nil || len(stranded) == 0 {
		return err
	} else if idle, err := svc.Pipeline.WhileIdle(ctx, look); err != nil || !idle || len(stranded) == 0 {
		return err
	}
	out := svc.resender(ctx)
	err := topics.Sentences.Scan(ctx, svc.Kafka, func(s schemas.Sentence, _ streams.Record) error {
		if stranded[s.Style].Pending == 0 || s.Retracted {
			return nil
		}
		return out.addIf(s, func(now state.Standing) bool {
			return now.Collected && now.Outcome == state.Pending && now.Revision == s.Revision
		})
	})
	if err = cmp.Or(err, out.flush()); err != nil {
		return err
	}
	for style, tally := range stranded {
		sent[style] = tally.Pending
	}
	if len(out.seen) > 0 {
		slog.Info("took up pending sentences whose records had expired or been lost", "sentences", len(out.seen))
	}
	return nil
}

// restoreSentences writes again the records that a damaged sentences topic has lost, where a later topic tells what they said.
func (svc *Service) restoreSentences(ctx context.Context) error {
	kafka, out, retractions := svc.Kafka, svc.resender(ctx), map[string]schemas.Pair{}
	restore := func(s schemas.Sentence) error {
		return out.addIf(s, func(now state.Standing) bool { return !now.Collected && !s.Retracted && now.Revision <= s.Revision })
	}
	if err := svc.Ledger.Sync(ctx); err != nil {
		return err
	}
	err := cmp.Or(
		topics.Embedded.Scan(ctx, kafka, func(e schemas.Embedded, _ streams.Record) error { return restore(e.Sentence) }),
		topics.Rejected.Scan(ctx, kafka, func(e schemas.Rejection, _ streams.Record) error { return restore(e.Sentence) }),
		topics.Pairs.Scan(ctx, kafka, func(p schemas.Pair, _ streams.Record) error {
			s := schemas.Sentence{ID: p.SentenceID, Style: p.Style, Text: p.Stylized, Source: p.Source, Revision: p.Revision, Synthetic: p.Origin == schemas.OriginSynthetic}
			switch {
			case p.Origin != originOf(s):
			case p.Retracted != "":
				retractions[s.ID] = p
			case s.ID == schemas.SentenceID(s.Style, s.Text):
				return restore(s)
			}
			return nil
		}),
		// A pair's retraction comes with its sentence's, or below the sentence's next revision.
		topics.Sentences.Scan(ctx, kafka, func(s schemas.Sentence, _ streams.Record) error {
			p, retracted := retractions[schemas.SentenceID(s.Style, s.Text)]
			if s.Revision, s.Retracted = p.Revision, p.Retracted == schemas.RetractedForgotten; !s.Retracted {
				s.Revision++
			}
			return out.addIf(s, func(now state.Standing) bool { return retracted && now.Collected && now.Revision == p.Revision })
		}),
	)
	if err = cmp.Or(err, out.flush()); err == nil && len(out.seen) > 0 {
		slog.Info("restored lost records of the sentences topic", "sentences", len(out.seen))
	}
	return err
}

// resender publishes each sentence once, a chunk at a time.
type resender struct {
	ctx  context.Context
	svc  *Service
	seen map[string]bool
	held []schemas.Sentence
}

func (svc *Service) resender(ctx context.Context) *resender {
	return &resender{ctx: ctx, svc: svc, seen: map[string]bool{}}
}

func (r *resender) addIf(s schemas.Sentence, wanted func(state.Standing) bool) error {
	s.ID = schemas.SentenceID(s.Style, s.Text)
	if now, err := r.svc.Ledger.Find(r.ctx, s.Style, s.ID); err != nil || r.seen[s.ID] || !wanted(now) {
		return err
	}
	if r.seen[s.ID], r.held = true, append(r.held, s); len(r.held) < intakeChunk {
		return nil
	}
	return r.flush()
}

func (r *resender) flush() error {
	held := r.held
	r.held = nil
	return topics.Sentences.Publish(r.ctx, r.svc.Kafka, held...)
}
