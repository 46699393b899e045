package streams

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/segmentio/kafka-go"
)

const (
	commitInterval = 250 * time.Millisecond
	// A process that was killed holds its partitions for this long.
	clusterSession  = 20 * time.Second
	embeddedSession = 6 * time.Second
)

// member is a stage's place in its consumer group. Partitions that it keeps through a
// rebalance go on undisturbed, so long work survives; those that it loses are cancelled.
type member struct {
	client  *Client
	topic   string // with the prefix
	group   *kafka.ConsumerGroup
	owned   map[int]*partition
	leaving chan struct{}

	stopFollowing context.CancelFunc
	following     sync.WaitGroup
	committing    sync.WaitGroup
	feeding       sync.WaitGroup
}

// join calls feed, in a goroutine of its own, for each partition that the member gains.
func join(work context.Context, c *Client, name, topic string, feed func(*partition)) (*member, error) {
	session := clusterSession
	if c.embedded != nil {
		session = embeddedSession
	}
	m := &member{client: c, topic: c.config.Prefix + topic, owned: map[int]*partition{}, leaving: make(chan struct{})}
	var err error
	m.group, err = kafka.NewConsumerGroup(kafka.ConsumerGroupConfig{
		ID: c.config.Prefix + name, Brokers: c.config.Brokers, Dialer: c.dialer, Topics: []string{m.topic},
		StartOffset: kafka.FirstOffset, HeartbeatInterval: time.Second, JoinGroupBackoff: 500 * time.Millisecond,
		SessionTimeout: session, RebalanceTimeout: session,
	})
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.WithoutCancel(work))
	m.stopFollowing = stop
	m.following.Go(func() {
		for failures := 0; ctx.Err() == nil; {
			generation, err := m.group.Next(ctx)
			if err != nil {
				if failures++; failures > 10 && ctx.Err() == nil {
					c.warn("join the group of "+name, err)
				}
				continue
			}
			failures = 0
			m.committing.Wait()
			m.assign(work, generation.Assignments[m.topic], feed)
			m.committing.Add(1)
			generation.Start(func(alive context.Context) {
				defer m.committing.Done()
				m.keepCommitting(alive, generation)
			})
		}
	})
	return m, nil
}

func (m *member) assign(work context.Context, assigned []kafka.PartitionAssignment, feed func(*partition)) {
	for id, p := range m.owned {
		// A commit beyond ours means that another member had the partition in between.
		kept := slices.ContainsFunc(assigned, func(a kafka.PartitionAssignment) bool { return a.ID == id && a.Offset <= p.finished() })
		if !kept {
			p.cancel()
			delete(m.owned, id)
		}
	}
	for _, a := range assigned {
		if m.owned[a.ID] == nil {
			p := newPartition(work, a.ID, max(0, a.Offset))
			m.owned[a.ID] = p
			m.feeding.Go(func() { feed(p) })
		}
	}
}

// keepCommitting commits in one generation's name, which the broker refuses once a later one has begun.
func (m *member) keepCommitting(alive context.Context, generation *kafka.Generation) {
	committed := map[int]int64{}
	for _, a := range generation.Assignments[m.topic] {
		committed[a.ID] = max(0, a.Offset)
	}
	for last := false; !last; {
		select {
		case <-time.After(commitInterval):
		case <-alive.Done():
			last = true
		case <-m.leaving:
			last = true
		}
		moved := map[int]int64{}
		for id, p := range m.owned {
			if offset := p.finished(); offset != committed[id] {
				moved[id], committed[id] = offset, offset
			}
		}
		if len(moved) == 0 {
			continue
		}
		if err := generation.CommitOffsets(map[string]map[int]int64{m.topic: moved}); err != nil {
			if !errors.Is(err, kafka.RebalanceInProgress) {
				m.client.log.Debug("a commit failed; rejoining the group", "topic", m.topic, "cause", err)
			}
			return // ends the generation; the next one commits again
		}
	}
}

func (m *member) leave() error {
	m.stopFollowing()
	m.following.Wait()
	close(m.leaving)
	m.committing.Wait()
	for _, p := range m.owned {
		p.cancel()
	}
	m.feeding.Wait()
	return m.group.Close()
}
