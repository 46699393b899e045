package pairs

import (
	"cmp"
	"context"
	"errors"

	"github.com/idiolect/idiolect/internal/state"
	"github.com/idiolect/idiolect/internal/state/origins"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
)

// revisions gathers new revisions of a style's sentences and pairs. After an error it does nothing more, and publish returns that.
type revisions struct {
	kafka     *streams.Client
	style     string
	sentences map[string]schemas.Sentence // the current ones, by id
	pairs     []schemas.Pair
	next      func(id string, change state.Change) int
	matched   bool // whether the style has a reference corpus
	err       error

	retracted, unpaired map[string]bool // the ids of the sentences, and of the imported pairs, that are taken out
	again, retractions  []schemas.Sentence
	revised             []schemas.Pair
	rejections          []schemas.Rejection
}

func (svc *Service) revise(ctx context.Context, style string) (*revisions, error) {
	r := &revisions{kafka: svc.Kafka, style: style, sentences: map[string]schemas.Sentence{}, retracted: map[string]bool{}, unpaired: map[string]bool{}}
	r.next = func(id string, change state.Change) int {
		standing, err := svc.Ledger.Find(ctx, style, id)
		r.err = cmp.Or(r.err, err)
		return standing.Next(change)
	}
	settings, err := svc.Styles.Style(ctx, style)
	if r.matched = settings.Reference != ""; err != nil {
		return nil, err
	}
	sentences, err := state.Sentences(ctx, svc.Kafka, style, func(string) bool { return true })
	for _, s := range sentences {
		r.sentences[s.ID] = s
	}
	if err == nil {
		r.pairs, err = svc.Pairs.Current(ctx, style)
	}
	return r, errors.Join(err, svc.Ledger.Sync(ctx))
}

func (r *revisions) retract(s schemas.Sentence) {
	s.Revision, s.Retracted, r.retracted[s.ID] = r.next(s.ID, state.Replace), true, true
	r.retractions = append(r.retractions, s)
}

func (r *revisions) retractPair(id, origin, why string) {
	r.revised = append(r.revised, schemas.Pair{SentenceID: id, Style: r.style, Origin: origin, Revision: r.next(origins.Entry(id, origin), state.Replace), Retracted: why})
}

func (r *revisions) sendAgain(s schemas.Sentence) {
	s.Revision = r.next(s.ID, state.Redo)
	r.again = append(r.again, s)
}

// reject is for a sentence whose pair a person has turned down.
func (r *revisions) reject(s schemas.Sentence, neutral, teacher string) {
	s.Revision = r.next(s.ID, state.Redo)
	r.rejections = append(r.rejections, schemas.Rejection{Sentence: s, Stage: "review", Reason: "rejected_in_review", Neutral: neutral, Model: teacher})
}

// forget also retracts the pair that a sentence on its way has yet to become.
func (r *revisions) forget(s schemas.Sentence) {
	r.retract(s)
	r.retractPair(s.ID, originOf(s), schemas.RetractedForgotten)
	if r.matched {
		r.retractPair(s.ID, schemas.OriginMatched, schemas.RetractedForgotten)
	}
}

// forgetPair follows the calls of forget. A sentence that stays, and had its outcome from this pair, needs another.
func (r *revisions) forgetPair(pair schemas.Pair) {
	s, collected := r.sentences[pair.SentenceID]
	if r.retracted[s.ID] && pair.Origin == originOf(s) {
		return
	}
	r.retractPair(pair.SentenceID, pair.Origin, schemas.RetractedForgotten)
	if r.unpaired[pair.SentenceID] = true; collected && !r.retracted[s.ID] && origins.Entry(s.ID, pair.Origin) == s.ID {
		r.sendAgain(s)
	}
}

func originOf(s schemas.Sentence) string {
	if s.Synthetic {
		return schemas.OriginSynthetic
	}
	return schemas.OriginTeacher
}

// publish is in an order that leaves, at any interruption, something for the same command to find and finish.
func (r *revisions) publish(ctx context.Context) error {
	if r.err != nil {
		return r.err
	} else if err := topics.Sentences.Publish(ctx, r.kafka, r.again...); err != nil {
		return err
	} else if err := topics.Pairs.Publish(ctx, r.kafka, r.revised...); err != nil {
		return err
	} else if err := topics.Rejected.Publish(ctx, r.kafka, r.rejections...); err != nil {
		return err
	}
	return topics.Sentences.Publish(ctx, r.kafka, r.retractions...)
}

// Redo sends sentences through again as a new revision, and returns how many: the rejected ones, or with a teacher's
// name all that it has rewritten, whose pairs and drafts are retracted. A reason narrows it to such rejections.
func (svc *Service) Redo(ctx context.Context, style, teacher, reason string) (int, error) {
	r, err := svc.revise(ctx, style)
	if err != nil {
		return 0, err
	}
	rejections, err := svc.Ledger.Rejections(ctx, style)
	if err != nil {
		return 0, err
	}
	for _, rejection := range rejections {
		if s, collected := r.sentences[rejection.ID]; collected && cmp.Or(teacher, rejection.Model) == rejection.Model && cmp.Or(reason, rejection.Reason) == rejection.Reason {
			r.sendAgain(s)
		}
	}
	if teacher != "" && reason == "" {
		for _, pair := range r.pairs {
			if s, collected := r.sentences[pair.SentenceID]; collected && pair.Teacher == teacher && pair.Origin == originOf(s) {
				r.sendAgain(s)
				r.retractPair(s.ID, pair.Origin, schemas.RetractedRedone)
			} else if pair.Teacher == teacher && pair.Origin == schemas.OriginForward {
				r.retractPair(pair.SentenceID, pair.Origin, schemas.RetractedRedone)
			}
		}
		if _, err := svc.removeDemonstrations(ctx, style, func(d schemas.Demonstration) bool { return d.Teacher == teacher && d.Status == schemas.ReviewDraft }); err != nil {
			return 0, err
		}
	}
	return len(r.again), r.publish(ctx)
}
