package streams

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/segmentio/kafka-go"
)

// schemaHeader carries a Codec's schema with each record.
const schemaHeader = "avro.schema"

// Codec turns events into bytes and back.
type Codec[T any] struct {
	// Schema is sent in the avro.schema header of each record, and comes back as Decode's second argument.
	Schema string
	Encode func(T) ([]byte, error)
	Decode func(value []byte, schema string) (T, error)
}

// Topic is a Kafka topic whose records all hold a T.
type Topic[T any] struct {
	// Name is without the prefix. One that starts with a slash is another program's topic: it gets no prefix,
	// a cluster must have it already, and its tombstones go to the codec.
	Name  string
	Key   func(T) string
	Codec Codec[T]
	// Retention is how long the embedded broker, or a new topic on a cluster, keeps a record. Zero makes it permanent.
	Retention time.Duration
	// Ordered topics have one partition, so that every reader sees one order.
	Ordered bool
}

// AnyTopic is a Topic of any type.
type AnyTopic interface {
	describe() description
	// encode reports false for an event of another type. The record that it answers may be zero.
	encode(ctx context.Context, c *Client, event any, answers Record) (Record, bool, error)
	decodeAny(ctx context.Context, c *Client, record Record) (any, error)
}

type description struct {
	name      string
	retention time.Duration
	ordered   bool
}

// Record is a record as Kafka holds it.
type Record struct {
	Topic      string // without the prefix
	Partition  int
	Offset     int64
	Key, Value []byte
	Schema     string
	Time       time.Time // its timestamp; zero is written as now
	Headers    []Header  // those that are not for the schema or the trace

	trace   traceHeaders
	answers *partition // of the record that it answers, if any
}

// Header is one of a record's.
type Header struct {
	Key   string
	Value []byte
}

func (r Record) kafkaHeaders() (headers []kafka.Header) {
	for _, header := range r.Headers {
		headers = append(headers, kafka.Header(header))
	}
	for _, header := range [...][2]string{{schemaHeader, r.Schema}, {parentHeader, r.trace.parent}, {stateHeader, r.trace.state}} {
		if header[1] != "" {
			headers = append(headers, kafka.Header{Key: header[0], Value: []byte(header[1])})
		}
	}
	return headers
}

func (r Record) size() int {
	size := len(r.Key) + len(r.Value) + len(r.Schema)
	for _, header := range r.Headers {
		size += len(header.Key) + len(header.Value)
	}
	return size
}

func foreign(topic string) bool { return strings.HasPrefix(topic, "/") }

// named returns what Kafka calls a topic.
func (c *Client) named(topic string) string {
	if foreign(topic) {
		return topic[1:]
	}
	return c.config.Prefix + topic
}

// Publish returns once Kafka has acknowledged every event. It outlasts an outage, until ctx
// ends, and may write an event twice.
func (t Topic[T]) Publish(ctx context.Context, c *Client, events ...T) error {
	records, trace := make([]Record, len(events)), traceOf(ctx)
	for i, event := range events {
		var err error
		if records[i], _, err = t.encode(ctx, c, event, Record{}); err != nil {
			return err
		}
		records[i].trace = trace
	}
	return c.Write(ctx, records...)
}

func (t Topic[T]) describe() description { return description{t.Name, t.Retention, t.Ordered} }

func (t Topic[T]) encode(ctx context.Context, c *Client, event any, answers Record) (Record, bool, error) {
	typed, ok := event.(T)
	if !ok {
		return Record{}, false, nil
	}
	value, err := t.Codec.Encode(typed)
	if err != nil {
		return Record{}, true, fmt.Errorf("cannot encode a record for %s: %w", t.Name, err)
	}
	record := Record{Topic: t.Name, Key: []byte(t.Key(typed)), Value: value, Schema: t.Codec.Schema, Headers: answers.Headers}
	if len(record.Key) == 0 && answers.Topic != "" {
		record.Key = answers.Key
	}
	record, err = c.throughWire(ctx, Wire.Outgoing, record)
	return record, true, err
}

// decode's error is the record's fault, unless ctx has ended.
func (t Topic[T]) decode(ctx context.Context, c *Client, record Record) (event T, err error) {
	if len(record.Value) == 0 && (!foreign(t.Name) || record.blank()) {
		return event, errors.New("the record is a tombstone: it has no value")
	}
	if record, err = c.throughWire(ctx, Wire.Incoming, record); err != nil {
		return event, err
	}
	return t.Codec.Decode(record.Value, record.Schema)
}

func (t Topic[T]) decodeAny(ctx context.Context, c *Client, record Record) (any, error) {
	event, err := t.decode(ctx, c, record)
	if err != nil {
		return nil, err
	}
	return event, nil
}

func (c *Client) throughWire(ctx context.Context, convert func(Wire, context.Context, Record) (Record, error), in Record) (out Record, refusal error) {
	if c.config.Wire == nil {
		return in, nil
	}
	err := c.persist(ctx, "convert a record of "+in.Topic, func() error {
		if out, refusal = convert(c.config.Wire, ctx, in); refusal != nil && errors.As(refusal, new(delayedError)) {
			return refusal
		}
		return nil
	})
	if err != nil {
		return out, err
	}
	return out, refusal
}

// Write is Publish for records that are already as they are to lie in Kafka. Their keys choose the partitions.
func (c *Client) Write(ctx context.Context, records ...Record) error {
	return c.write(ctx, c.send, records)
}

// sender makes one attempt, and leaves in messages those that may not have been stored.
type sender func(ctx context.Context, topic string, messages *[]kafka.Message) error

func (c *Client) write(ctx context.Context, send sender, records []Record) error {
	messages := make([]kafka.Message, len(records))
	var topic, prefixed string
	for i, r := range records {
		if r.Topic != topic {
			topic, prefixed = r.Topic, c.named(r.Topic)
		}
		const framing = 1000 // with room for the trace headers
		if r.size() > maxRecordBytes-framing {
			return fmt.Errorf("a record of %d bytes is too large for %s", r.size(), r.Topic)
		}
		messages[i] = kafka.Message{Topic: prefixed, Key: r.Key, Value: r.Value, Headers: r.kafkaHeaders(), Time: r.Time, WriterData: r.answers}
	}
	for chunk := range slices.Chunk(messages, 5000) {
		if err := c.persist(ctx, "write to Kafka's "+chunk[0].Topic, func() error { return send(ctx, records[0].Topic, &chunk) }); err != nil {
			return err
		}
	}
	return nil
}

func (c *Client) send(ctx context.Context, topic string, messages *[]kafka.Message) error {
	if err := c.checkRoom(); err != nil {
		return err
	}
	_, first, err := c.trafficOf(topic).writes.Join(ctx, *messages...)
	if each, ok := errors.AsType[kafka.WriteErrors](err); ok {
		var failed []kafka.Message
		err = nil
		for i, cause := range each[first : first+len(*messages)] {
			if errors.Is(cause, kafka.InvalidTimestamp) { // the topic takes none so far from now
				(*messages)[i].Time = time.Time{}
			}
			if cause != nil {
				failed, err = append(failed, (*messages)[i]), cause
			}
		}
		*messages = failed
	}
	return err
}
