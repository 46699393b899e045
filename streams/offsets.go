package streams

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/segmentio/kafka-go"
)

// Ends returns, for each partition, the offset after the last record that can be read.
func (t Topic[T]) Ends(ctx context.Context, c *Client) ([]int64, error) { return c.ends(ctx, t.Name) }

func (c *Client) ends(ctx context.Context, topic string) (ends []int64, err error) {
	if c.partitions[topic] == 0 {
		return nil, fmt.Errorf("topic %s was not given to Open", topic)
	}
	err = c.persist(ctx, "list the offsets of Kafka's "+c.named(topic), func() (err error) {
		ends, _, err = c.trafficOf(topic).ends.Join(ctx)
		return err
	})
	return slices.Clone(ends), err
}

// listOffsets asks once for an offset of each of a topic's first so many partitions: the first, the end, or that of a time, which is -1 if there is none.
func (c *Client) listOffsets(ctx context.Context, topic string, partitions int, which func(int) kafka.OffsetRequest) ([]int64, error) {
	name := c.named(topic)
	requests := make([]kafka.OffsetRequest, partitions)
	for partition := range requests {
		requests[partition] = which(partition)
	}
	response, err := c.kafka.ListOffsets(ctx, &kafka.ListOffsetsRequest{
		Topics: map[string][]kafka.OffsetRequest{name: requests}, IsolationLevel: kafka.ReadCommitted,
	})
	if err != nil {
		return nil, err
	}
	if len(response.Topics[name]) != len(requests) {
		return nil, errors.New("partitions are missing from the answer")
	}
	offsets := make([]int64, len(requests))
	for _, p := range response.Topics[name] {
		if p.Error != nil {
			return nil, p.Error
		}
		offsets[p.Partition] = max(p.FirstOffset, p.LastOffset) // the one not asked for is not positive
		for atTime := range p.Offsets {
			offsets[p.Partition] = atTime
		}
	}
	return offsets, nil
}
