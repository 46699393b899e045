package streams

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"
	fetchapi "github.com/segmentio/kafka-go/protocol/fetch"
)

const (
	fetchBytes = 512 << 10
	fetchWait  = 2 * time.Second
)

// fetch waits briefly for committed records at or after offset, and returns them with the offset to ask for next.
// The broker sends the first batch whole, whatever the limit.
func (c *Client) fetch(ctx context.Context, topic string, partition int, offset int64, limit int32) (records []Record, next int64, err error) {
	err = c.persist(ctx, "read Kafka's "+c.named(topic), func() error {
		answer, err := c.request(ctx, c.named(topic), partition, offset, limit)
		if errors.Is(err, kafka.OffsetOutOfRange) {
			starts, err := c.listOffsets(ctx, topic, partition+1, kafka.FirstOffsetOf)
			if err != nil {
				return err
			}
			if offset > 0 {
				c.log.Warn("a position is outside its topic; reading from the oldest record",
					"topic", topic, "partition", partition, "position", offset, "oldest", starts[partition])
			}
			records, next = nil, starts[partition]
			return nil
		}
		if err == nil {
			records, next, err = unpack(answer, Record{Topic: topic, Partition: partition, Offset: offset})
		}
		return err
	})
	return records, next, err
}

// request speaks the protocol itself: kafka-go's Reader can panic on an empty batch and delivers
// transaction markers, and its Client.Fetch drops the list of aborted transactions.
func (c *Client) request(ctx context.Context, topic string, partition int, offset int64, limit int32) (answer fetchapi.ResponsePartition, _ error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	message, err := c.transport.RoundTrip(ctx, c.kafka.Addr, &fetchapi.Request{
		ReplicaID: -1, SessionEpoch: -1, IsolationLevel: int8(kafka.ReadCommitted),
		MaxWaitTime: int32(fetchWait.Milliseconds()), MinBytes: 1, MaxBytes: limit,
		Topics: []fetchapi.RequestTopic{{Topic: topic, Partitions: []fetchapi.RequestPartition{
			{Partition: int32(partition), CurrentLeaderEpoch: -1, FetchOffset: offset, LogStartOffset: -1, PartitionMaxBytes: limit},
		}}},
	})
	if err != nil {
		return answer, err
	}
	response := message.(*fetchapi.Response)
	if len(response.Topics) > 0 && len(response.Topics[0].Partitions) > 0 {
		answer = response.Topics[0].Partitions[0]
	} else if response.ErrorCode == 0 {
		return answer, protocol.ErrNoPartition
	}
	if code := cmp.Or(response.ErrorCode, answer.ErrorCode); code != 0 {
		return answer, kafka.Error(code)
	}
	return answer, nil
}

// unpack copies out the records from the given place on, leaving out transaction markers and aborted records.
func unpack(answer fetchapi.ResponsePartition, from Record) (records []Record, next int64, err error) {
	stream, ok := answer.RecordSet.Records.(*protocol.RecordStream)
	if !ok {
		return nil, from.Offset, nil
	}
	// Compaction can empty a batch or cut its tail. The broker answered with it, so the offset asked for holds nothing more.
	next = from.Offset + 1
	aborted, records := answer.AbortedTransactions, make([]Record, 0, expected(stream.Records))
	for _, batch := range stream.Records {
		before := len(records)
		if records, err = readBatch(records, batch, from); err != nil {
			return nil, 0, err
		}
		wanted := true
		switch b := batch.(type) {
		case *protocol.ControlBatch: // ends the producer's transaction
			aborted = slices.DeleteFunc(aborted, within(b.ProducerID, b.BaseOffset))
			next, wanted = max(next, b.BaseOffset+1), false
		case *protocol.RecordBatch:
			next = max(next, b.BaseOffset+1)
			wanted = !b.Attributes.Transactional() || !slices.ContainsFunc(aborted, within(b.ProducerID, b.BaseOffset))
		}
		if len(records) > before {
			next = max(next, records[len(records)-1].Offset+1)
		}
		kept := slices.DeleteFunc(records[before:], func(record Record) bool { return !wanted || record.Offset < from.Offset })
		records = records[:before+len(kept)]
	}
	return records, next, nil
}

// expected guesses the records in some batches from their offsets, so that their list need not grow.
func expected(batches []protocol.RecordReader) int64 {
	const most = 1 << 15 // compaction leaves gaps
	if len(batches) < 2 {
		return 0
	}
	first, plain := batches[0].(*protocol.RecordBatch)
	last, alike := batches[len(batches)-1].(*protocol.RecordBatch)
	if !plain || !alike {
		return 0
	}
	span := min(most, max(0, last.BaseOffset-first.BaseOffset))
	return span + span/int64(len(batches)-1)
}

// within matches a producer's transactions that had begun by an offset.
func within(producer, offset int64) func(fetchapi.ResponseTransaction) bool {
	return func(t fetchapi.ResponseTransaction) bool { return t.ProducerID == producer && t.FirstOffset <= offset }
}

func readBatch(records []Record, batch protocol.RecordReader, from Record) ([]Record, error) {
	var schema string // shared by the records that have the same one
	for {
		raw, err := batch.ReadRecord()
		if errors.Is(err, io.EOF) {
			return records, nil
		} else if err != nil {
			return nil, err
		}
		record := Record{Topic: from.Topic, Partition: from.Partition, Offset: raw.Offset, Time: raw.Time}
		if err := errors.Join(take(raw.Key, &record.Key), take(raw.Value, &record.Value)); err != nil {
			return nil, err
		}
		for _, header := range raw.Headers {
			switch header.Key {
			case schemaHeader:
				if schema != string(header.Value) {
					schema = string(header.Value)
				}
				record.Schema = schema
			case parentHeader, stateHeader:
				record.trace.Set(header.Key, string(header.Value))
			default:
				record.Headers = append(record.Headers, Header(header))
			}
		}
		records = append(records, record)
	}
}

func take(from kafka.Bytes, into *[]byte) (err error) {
	if from == nil {
		return nil
	}
	*into, err = kafka.ReadAll(from)
	return errors.Join(err, from.Close())
}
