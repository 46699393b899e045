package streams

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"
)

// fetch waits briefly for records at or after offset, and returns them with the offset to ask for next.
// It uses Client.Fetch because kafka-go's Reader can panic on an empty batch and delivers transaction markers.
func (c *Client) fetch(ctx context.Context, topic string, partition int, offset int64) (records []Record, next int64, err error) {
	err = c.persist(ctx, "read "+topic, func() error {
		response, err := c.kafka.Fetch(ctx, &kafka.FetchRequest{
			Topic: c.config.Prefix + topic, Partition: partition, Offset: offset,
			MinBytes: 1, MaxBytes: 1 << 20, MaxWait: 2 * time.Second,
		})
		if err != nil {
			return err
		}
		if errors.Is(response.Error, kafka.OffsetOutOfRange) {
			starts, err := c.offsets(ctx, topic, kafka.FirstOffsetOf)
			if err != nil {
				return err
			}
			c.log.Warn("a position is outside its topic; reading from the oldest record",
				"topic", topic, "partition", partition, "position", offset, "oldest", starts[partition])
			records, next = nil, starts[partition]
			return nil
		}
		if response.Error != nil {
			return response.Error
		}
		records, next, err = unpack(response.Records, Record{Topic: topic, Partition: partition, Offset: offset})
		return err
	})
	return records, next, err
}

// unpack copies out the records from the given place on, and steps over transaction markers.
func unpack(reader kafka.RecordReader, from Record) (records []Record, next int64, err error) {
	batches := []kafka.RecordReader{reader}
	if stream, ok := reader.(*protocol.RecordStream); ok {
		batches = stream.Records
	}
	next = from.Offset
	for _, batch := range batches {
		_, marker := batch.(*protocol.ControlBatch)
		for {
			raw, err := batch.ReadRecord()
			if errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				return nil, 0, err
			}
			record := Record{Topic: from.Topic, Partition: from.Partition, Offset: raw.Offset}
			if err := errors.Join(take(raw.Key, &record.Key), take(raw.Value, &record.Value)); err != nil {
				return nil, 0, err
			}
			for _, header := range raw.Headers {
				if header.Key == schemaHeader {
					record.Schema = string(header.Value)
				}
			}
			if raw.Offset >= next && !marker {
				records = append(records, record)
			}
			next = max(next, raw.Offset+1)
		}
	}
	return records, next, nil
}

func take(from kafka.Bytes, into *[]byte) (err error) {
	if from == nil {
		return nil
	}
	*into, err = kafka.ReadAll(from)
	return errors.Join(err, from.Close())
}

// offsets returns the first or the end offset of each partition of a topic.
func (c *Client) offsets(ctx context.Context, topic string, which func(int) kafka.OffsetRequest) ([]int64, error) {
	name := c.config.Prefix + topic
	requests := make([]kafka.OffsetRequest, c.partitions[topic])
	if len(requests) == 0 {
		return nil, fmt.Errorf("topic %s was not given to Open", topic)
	}
	for partition := range requests {
		requests[partition] = which(partition)
	}
	offsets := make([]int64, len(requests))
	return offsets, c.persist(ctx, "list the offsets of "+topic, func() error {
		response, err := c.kafka.ListOffsets(ctx, &kafka.ListOffsetsRequest{Topics: map[string][]kafka.OffsetRequest{name: requests}})
		if err != nil {
			return err
		}
		if len(response.Topics[name]) != len(requests) {
			return errors.New("partitions are missing from the answer")
		}
		for _, p := range response.Topics[name] {
			if p.Error != nil {
				return p.Error
			}
			offsets[p.Partition] = max(p.FirstOffset, p.LastOffset) // the one not asked for is not positive
		}
		return nil
	})
}
