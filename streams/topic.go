package streams

import (
	"context"
	"fmt"
	"slices"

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
	Name  string // without the prefix
	Key   func(T) string
	Codec Codec[T]
	// Permanent topics never expire. The others expire after 30 days on a cluster.
	Permanent bool
	// Ordered topics have one partition, so that every reader sees one order.
	Ordered bool
}

// AnyTopic is a Topic of any type.
type AnyTopic interface {
	describe() description
	// encode reports false for an event of another type.
	encode(event any) (Record, bool, error)
}

type description struct {
	name               string
	permanent, ordered bool
}

// Record is a record as Kafka holds it.
type Record struct {
	Topic      string // without the prefix
	Partition  int
	Offset     int64
	Key, Value []byte
	Schema     string
}

// Publish returns once Kafka has acknowledged every event. It outlasts an outage, until ctx
// ends, and may write an event twice.
func (t Topic[T]) Publish(ctx context.Context, c *Client, events ...T) error {
	records := make([]Record, len(events))
	for i, event := range events {
		var err error
		if records[i], _, err = t.encode(event); err != nil {
			return err
		}
	}
	return c.Write(ctx, records...)
}

func (t Topic[T]) describe() description { return description{t.Name, t.Permanent, t.Ordered} }

func (t Topic[T]) encode(event any) (Record, bool, error) {
	typed, ok := event.(T)
	if !ok {
		return Record{}, false, nil
	}
	value, err := t.Codec.Encode(typed)
	if err != nil {
		return Record{}, true, fmt.Errorf("cannot encode a record for %s: %w", t.Name, err)
	}
	return Record{Topic: t.Name, Key: []byte(t.Key(typed)), Value: value, Schema: t.Codec.Schema}, true, nil
}

// Write is Publish for records that are already encoded. Their keys choose the partitions.
func (c *Client) Write(ctx context.Context, records ...Record) error {
	messages := make([]kafka.Message, len(records))
	for i, r := range records {
		const framing = 200
		if size := len(r.Key) + len(r.Value) + len(r.Schema); size > maxRecordBytes-framing {
			return fmt.Errorf("a record of %d bytes is too large for %s", size, r.Topic)
		}
		messages[i] = kafka.Message{Topic: c.config.Prefix + r.Topic, Key: r.Key, Value: r.Value}
		if r.Schema != "" {
			messages[i].Headers = []kafka.Header{{Key: schemaHeader, Value: []byte(r.Schema)}}
		}
	}
	for chunk := range slices.Chunk(messages, 5000) {
		err := c.persist(ctx, "write to "+chunk[0].Topic, func() error { return c.writer.WriteMessages(ctx, chunk...) })
		if err != nil {
			return err
		}
	}
	return nil
}
