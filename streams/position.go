package streams

import (
	"context"
	"errors"
	"time"

	"github.com/segmentio/kafka-go"
)

// Consumed returns how many of the topic's offsets a stage has committed, in all its processes, and how many lie beyond those.
func (t Topic[T]) Consumed(ctx context.Context, c *Client, stage string) (done, lag int64, _ error) {
	ends, err := c.ends(ctx, t.Name)
	if err != nil {
		return 0, 0, err
	}
	var offsets map[int]int64
	err = c.persist(ctx, "read the offsets of the Kafka group of "+stage, func() (err error) {
		offsets, err = c.committed(ctx, c.config.Prefix+stage, t.Name, len(ends))
		return err
	})
	for partition, end := range ends {
		done, lag = done+offsets[partition], lag+end
	}
	return done, max(0, lag-done), err
}

// StartAt has a stage that has never read the topic start at each partition's first record of a time or later, and
// not at its oldest. A time that is yet to come starts it at the end. The position is committed, so it outlasts the process.
func (t Topic[T]) StartAt(ctx context.Context, c *Client, stage string, start time.Time) error {
	if start.UnixMilli() <= 0 {
		return nil
	}
	group, partitions := c.config.Prefix+stage, c.partitions[t.Name]
	return c.persist(ctx, "set the start of the Kafka group of "+stage, func() error {
		offsets, err := c.committed(ctx, group, t.Name, partitions)
		if err != nil || len(offsets) > 0 {
			return err
		}
		ends, err := c.listOffsets(ctx, t.Name, partitions, kafka.LastOffsetOf)
		firsts := ends
		if err == nil && start.Before(time.Now()) {
			firsts, err = c.listOffsets(ctx, t.Name, partitions, func(partition int) kafka.OffsetRequest { return kafka.TimeOffsetOf(partition, start) })
		}
		if err != nil {
			return err
		}
		for partition, first := range firsts {
			if offsets[partition] = first; first < 0 { // it has none so late
				offsets[partition] = ends[partition]
			}
		}
		if err = c.commit(ctx, group, t.Name, offsets); errors.Is(err, kafka.UnknownMemberId) { // another process has started meanwhile
			return nil
		}
		return err
	})
}

// committed asks once for a group's offsets in a topic's first so many partitions, and leaves out those that have none.
func (c *Client) committed(ctx context.Context, group, topic string, count int) (map[int]int64, error) {
	name, partitions, offsets := c.named(topic), make([]int, count), map[int]int64{}
	for i := range partitions {
		partitions[i] = i
	}
	fetched, err := c.kafka.OffsetFetch(ctx, &kafka.OffsetFetchRequest{GroupID: group, Topics: map[string][]int{name: partitions}})
	if err != nil || errors.Is(fetched.Error, kafka.GroupIdNotFound) { // it is new, or of a kind that has no offsets
		return offsets, err
	}
	for _, p := range fetched.Topics[name] {
		if err = errors.Join(err, p.Error); p.CommittedOffset >= 0 {
			offsets[p.Partition] = p.CommittedOffset
		}
	}
	return offsets, errors.Join(err, fetched.Error)
}

// commit tries once to set a group's offsets, which a broker refuses while the group has members.
func (c *Client) commit(ctx context.Context, group, topic string, offsets map[int]int64) error {
	name := c.named(topic)
	request := &kafka.OffsetCommitRequest{GroupID: group, GenerationID: -1, Topics: map[string][]kafka.OffsetCommit{}}
	for partition, offset := range offsets {
		request.Topics[name] = append(request.Topics[name], kafka.OffsetCommit{Partition: partition, Offset: offset})
	}
	response, err := c.kafka.OffsetCommit(ctx, request)
	for i := 0; err == nil && i < len(response.Topics[name]); i++ {
		err = response.Topics[name][i].Error
	}
	return err
}
