package streams

import (
	"context"
	"sync"

	"github.com/segmentio/kafka-go"
)

// Scan visits what a topic holds now, a partition at a time, without a consumer group.
// It skips records that cannot be decoded.
func (t Topic[T]) Scan(ctx context.Context, c *Client, visit func(T, Record) error) error {
	ends, err := c.offsets(ctx, t.Name, kafka.LastOffsetOf)
	for partition := 0; err == nil && partition < len(ends); partition++ {
		err = t.ScanPartition(ctx, c, partition, ends[partition], visit)
	}
	return err
}

// ScanPartition is Scan for the records of one partition that lie before end.
func (t Topic[T]) ScanPartition(ctx context.Context, c *Client, partition int, end int64, visit func(T, Record) error) error {
	for offset := int64(0); offset < end; {
		records, next, err := c.fetch(ctx, t.Name, partition, offset)
		if err != nil {
			return err
		}
		for _, record := range records {
			if event, ok := t.decodeOrSkip(c, record); ok && record.Offset < end {
				if err := visit(event, record); err != nil {
					return err
				}
			}
		}
		offset = next
	}
	return nil
}

func (t Topic[T]) decodeOrSkip(c *Client, record Record) (T, bool) {
	event, err := t.Codec.Decode(record.Value, record.Schema)
	if err != nil {
		c.log.Warn("skipped an undecodable record", "topic", t.Name, "partition", record.Partition, "offset", record.Offset, "cause", err)
	}
	return event, err == nil
}

// View follows a whole topic in the background, without a consumer group.
type View struct {
	client  *Client
	topic   string
	stop    context.CancelFunc
	readers sync.WaitGroup

	mu       sync.Mutex
	position []int64
	advanced chan struct{} // closed and replaced at each advance
}

// Follow calls apply for every record, old and new, one call at a time and in order within
// a partition, until the view is closed. It skips records that cannot be decoded.
func (t Topic[T]) Follow(c *Client, apply func(T, Record)) *View {
	return t.follow(c, make([]int64, c.partitions[t.Name]), apply)
}

// FollowNew is Follow for the records written from now on.
func (t Topic[T]) FollowNew(ctx context.Context, c *Client, apply func(T, Record)) (*View, error) {
	ends, err := c.offsets(ctx, t.Name, kafka.LastOffsetOf)
	if err != nil {
		return nil, err
	}
	return t.follow(c, ends, apply), nil
}

func (t Topic[T]) follow(c *Client, starts []int64, apply func(T, Record)) *View {
	ctx, stop := context.WithCancel(context.Background())
	v := &View{client: c, topic: t.Name, stop: stop, position: starts, advanced: make(chan struct{})}
	for partition, offset := range starts {
		v.readers.Go(func() {
			for {
				records, next, err := c.fetch(ctx, t.Name, partition, offset)
				if err != nil {
					return
				}
				v.mu.Lock()
				for _, record := range records {
					if event, ok := t.decodeOrSkip(c, record); ok {
						apply(event, record)
					}
				}
				offset, v.position[partition] = next, next
				close(v.advanced)
				v.advanced = make(chan struct{})
				v.mu.Unlock()
			}
		})
	}
	return v
}

// Sync returns once every record that was acknowledged before the call has been applied.
func (v *View) Sync(ctx context.Context) error {
	ends, err := v.client.offsets(ctx, v.topic, kafka.LastOffsetOf)
	if err != nil {
		return err
	}
	for partition := 0; partition < len(ends); {
		v.mu.Lock()
		reached, advanced := v.position[partition] >= ends[partition], v.advanced
		v.mu.Unlock()
		if reached {
			partition++
			continue
		}
		select {
		case <-advanced:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// Close stops the view. Once it returns, apply is not called again.
func (v *View) Close() {
	v.stop()
	v.readers.Wait()
}
