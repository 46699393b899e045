package pipeline

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
)

// maxKept leaves room, within Kafka's limit on a record, for the rest of a dead letter.
const maxKept = 900_000

func (p *Pipeline) bury(ctx context.Context, stage string, failure streams.Failure) error {
	letter := schemas.DeadLetter{
		Stage: stage, Cause: fmt.Sprintf("%.2000s", strings.ToValidUTF8(failure.Cause.Error(), "?")), Attempts: failure.Attempts,
		Topic: failure.Topic, Partition: failure.Partition, Offset: failure.Offset,
		Truncated: len(failure.Key)+len(failure.Value)+len(failure.Schema) > maxKept,
	}
	if !letter.Truncated {
		letter.Key, letter.Value, letter.Schema = failure.Key, failure.Value, strings.ToValidUTF8(failure.Schema, "?")
	}
	if s := topics.SentenceOf(failure.Event); schemas.CheckStyle(s.Style) == nil && !s.Retracted {
		letter.Style, letter.SentenceID, letter.Revision = s.Style, schemas.SentenceID(s.Style, s.Text), s.Revision
	}
	if err := topics.Dead.Publish(ctx, p.State.Kafka, letter); err != nil {
		return err
	}
	// A sentence has its outcome now, a job its ending, and a pair stays a pair. What waits on any other event would wait for ever.
	if lane := topics.LaneOf(failure.Event); lane != "" && letter.SentenceID == "" && letter.Topic != topics.Jobs.Name && letter.Topic != topics.Pairs.Name {
		message := fmt.Sprintf("%s has given up a record of %s (%s): mend that, and run `idiolect dlq replay`", stage, lane, letter.Cause)
		p.State.Notices.Publish(ctx, schemas.Notice{Stage: stage, Model: lane, Message: message, NeedsUser: true})
	}
	return nil
}

// DeadLetters returns the letters that have not been replayed.
func (p *Pipeline) DeadLetters(ctx context.Context) ([]schemas.DeadLetter, error) {
	var letters []schemas.DeadLetter
	seen, replayed := map[string]bool{}, map[string]bool{}
	err := topics.Dead.Scan(ctx, p.State.Kafka, func(letter schemas.DeadLetter, _ streams.Record) error {
		key := topics.Dead.Key(letter)
		if !seen[key] {
			letters = append(letters, letter)
		}
		seen[key], replayed[key] = true, replayed[key] || letter.Replayed
		return nil
	})
	return slices.DeleteFunc(letters, func(letter schemas.DeadLetter) bool { return replayed[topics.Dead.Key(letter)] }), err
}

// Replay writes a letter's record to its topic again. If it fails again, it gets a new letter.
func (p *Pipeline) Replay(ctx context.Context, letter schemas.DeadLetter) error {
	if err := p.State.Kafka.Write(ctx, streams.Record{Topic: letter.Topic, Key: letter.Key, Value: letter.Value, Schema: letter.Schema}); err != nil {
		return err
	}
	letter.Replayed = true
	return topics.Dead.Publish(ctx, p.State.Kafka, letter)
}
