package state

import (
	"context"
	"slices"

	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
)

// statement ranks the records of one sentence: by revision, and then a retraction above the rest. Zero is no record.
type statement int64

func statementOf(s schemas.Sentence) statement {
	rank := 2 + 2*statement(min(max(0, int64(s.Revision)), 1<<60))
	if s.Retracted {
		rank++
	}
	return rank
}

func (s statement) collected() bool { return s > 0 && s%2 == 0 }

// Sentences reads from their topic those of a style's current sentences whose text is wanted. It needs no index.
func Sentences(ctx context.Context, kafka *streams.Client, style string, wanted func(text string) bool) ([]schemas.Sentence, error) {
	var all []schemas.Sentence
	index := map[string]int{}
	err := topics.Sentences.Scan(ctx, kafka, func(sentence schemas.Sentence, _ streams.Record) error {
		if sentence.Style != style || schemas.CheckText(sentence.Text) != nil || !wanted(sentence.Text) {
			return nil
		}
		sentence.ID = schemas.SentenceID(style, sentence.Text)
		if i, seen := index[sentence.ID]; !seen {
			index[sentence.ID], all = len(all), append(all, sentence)
		} else if statementOf(sentence) > statementOf(all[i]) {
			all[i] = sentence
		}
		return nil
	})
	return slices.DeleteFunc(all, func(sentence schemas.Sentence) bool { return sentence.Retracted }), err
}

// Rejections returns one verdict for each of a style's sentences whose outcome is rejected.
func (l *Ledger) Rejections(ctx context.Context, style string) ([]schemas.Rejection, error) {
	if err := l.Sync(ctx); err != nil {
		return nil, err
	}
	var rejections []schemas.Rejection
	index := map[string]int{}
	err := topics.Rejected.Scan(ctx, l.kafka, func(r schemas.Rejection, _ streams.Record) error {
		if r.Style != style {
			return nil
		}
		if now, err := l.Find(ctx, style, r.ID); !now.Collected || now.Outcome != Rejected {
			return err
		}
		if i, seen := index[r.ID]; !seen {
			index[r.ID], rejections = len(rejections), append(rejections, r)
		} else if r.Revision > rejections[i].Revision {
			rejections[i] = r
		}
		return nil
	})
	return rejections, err
}
