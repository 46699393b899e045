package pipeline

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/idiolect/idiolect/internal/pipeline/kafka"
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
	}
	size, headers := len(failure.Key)+len(failure.Value)+len(failure.Schema), []schemas.Header(nil)
	for _, header := range failure.Headers {
		size, headers = size+len(header.Key)+len(header.Value), append(headers, schemas.Header{Key: strings.ToValidUTF8(header.Key, "?"), Value: header.Value})
	}
	if letter.Truncated = size > maxKept; !letter.Truncated {
		letter.Headers = headers
		letter.Key, letter.Value, letter.Schema = failure.Key, failure.Value, strings.ToValidUTF8(failure.Schema, "?")
	}
	if s := topics.SentenceOf(failure.Event); schemas.CheckStyle(s.Style) == nil && !s.Retracted {
		letter.Style, letter.SentenceID, letter.Revision = s.Style, schemas.SentenceID(s.Style, s.Text), s.Revision
	}
	for _, b := range p.Bindings {
		if strings.HasSuffix(stage, ".bind."+b.Name) {
			letter.Style = b.Style
		}
	}
	if err := topics.Dead.Publish(ctx, p.Kafka, letter); err != nil {
		return err
	}
	// A sentence has its outcome now, a job its ending, and a pair stays a pair. What waits on any other event would wait for ever.
	if lane := topics.LaneOf(failure.Event); lane != "" && letter.SentenceID == "" && letter.Topic != topics.Jobs.Name && letter.Topic != topics.Pairs.Name {
		message := fmt.Sprintf("%s has given up a record of %s (%s): mend that, and run `idiolect dlq replay`", stage, lane, letter.Cause)
		p.Notices.Publish(ctx, schemas.Notice{Stage: stage, Model: lane, Message: message, NeedsUser: true})
	}
	return nil
}

// Letter is a dead letter as a person reads it.
type Letter struct {
	ID string `json:"id"`
	// Record is the event in it, or else its value if that is text.
	Record any `json:"record"`
	schemas.DeadLetter
}

// Readable decodes a letter's record.
func Readable(letter schemas.DeadLetter) Letter {
	l := Letter{ID: topics.Dead.Key(letter), DeadLetter: letter}
	if utf8.Valid(letter.Value) && len(letter.Value) > 0 {
		l.Record = string(letter.Value)
	}
	if topic, own := topics.Named(letter.Topic); own {
		event, err := topic.Decode(letter.Value, letter.Schema)
		if sentence := topics.SentenceOf(event); err == nil && sentence.Text != "" { // without its vector
			l.Record = sentence
		} else if _, unwritable := json.Marshal(event); err == nil && unwritable == nil {
			l.Record = event
		}
	}
	return l
}

// DeadLetters returns the letters that have been neither replayed nor discarded.
func (p *Pipeline) DeadLetters(ctx context.Context) ([]Letter, error) {
	var letters []Letter
	seen, settled := map[string]bool{}, map[string]bool{}
	err := topics.Dead.Scan(ctx, p.Kafka, func(letter schemas.DeadLetter, _ streams.Record) error {
		key := topics.Dead.Key(letter)
		if !seen[key] {
			letters = append(letters, Readable(letter))
		}
		seen[key], settled[key] = true, settled[key] || letter.Replayed || letter.Discarded
		return nil
	})
	return slices.DeleteFunc(letters, func(letter Letter) bool { return settled[letter.ID] }), err
}

// Replay writes a letter's record to its topic again. If it fails again, it gets a new letter.
// Nothing is written to another program's topic: such a record is handled in this call, and keeps its letter if it fails.
func (p *Pipeline) Replay(ctx context.Context, letter Letter) (err error) {
	record := streams.Record{Topic: letter.Topic, Partition: letter.Partition, Offset: letter.Offset, Key: letter.Key, Value: letter.Value, Schema: letter.Schema}
	for _, header := range letter.Headers {
		record.Headers = append(record.Headers, streams.Header(header))
	}
	if kafka.IsForeign(letter.Topic) {
		err = p.retry(ctx, letter.Stage, record)
	} else {
		err = p.Kafka.Write(ctx, record)
	}
	if err != nil {
		return err
	}
	letter.Replayed = true
	return topics.Dead.Publish(ctx, p.Kafka, letter.DeadLetter)
}

func (p *Pipeline) retry(ctx context.Context, name string, record streams.Record) error {
	for _, s := range p.steps() {
		if s.name == name {
			step, err := s.prepare(ctx, p)
			if err != nil {
				return err
			}
			return step.retry(ctx, p.Kafka, record)
		}
	}
	return errors.New("these settings do not bind its topic: give those that `up` has")
}

// Discard takes a letter off the list. A sentence in it stays dead.
func (p *Pipeline) Discard(ctx context.Context, letter Letter) error {
	letter.Discarded = true
	return topics.Dead.Publish(ctx, p.Kafka, letter.DeadLetter)
}
