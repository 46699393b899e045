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
	session time.Duration
	leaving chan struct{}
	fence

	ownedMu sync.Mutex // held to change owned, and to read it from outside the group's goroutines
	owned   map[int]*partition

	stopFollowing context.CancelFunc
	following     sync.WaitGroup
	committing    sync.WaitGroup
	feeding       sync.WaitGroup
}

// join calls feed, in a goroutine of its own, for each partition that the member gains.
// An ordered one keeps no partition that another may have had meanwhile, since that one may have written a key's older results last.
func join(work context.Context, c *Client, watch *watch, name, topic string, ordered bool, feed func(*partition)) (*member, error) {
	session := clusterSession
	if c.embedded != nil {
		session = embeddedSession
	}
	m := &member{client: c, topic: c.named(topic), session: session, owned: map[int]*partition{}, leaving: make(chan struct{})}
	var err error
	m.group, err = kafka.NewConsumerGroup(kafka.ConsumerGroupConfig{
		ID: c.config.Prefix + name, Brokers: c.config.Brokers, Dialer: c.dialer, Topics: []string{m.topic},
		StartOffset: kafka.FirstOffset, HeartbeatInterval: time.Second, JoinGroupBackoff: 500 * time.Millisecond,
		SessionTimeout: session, RebalanceTimeout: session, WatchPartitionChanges: foreign(topic),
	})
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.WithoutCancel(work))
	m.stopFollowing = stop
	m.following.Go(func() {
		for before := new(kafka.Generation); ctx.Err() == nil; {
			joined := watch.begin("joining the group", max(3*session, watch.patience))
			generation := m.next(ctx, name)
			if joined(); generation == nil {
				return
			}
			if ordered && (generation.ID > before.ID+1 || generation.MemberID != before.MemberID) {
				m.assign(work, nil, feed)
			}
			before = generation
			m.assign(work, generation.Assignments[m.topic], feed)
			m.enter(generation)
			ended := make(chan struct{})
			m.committing.Add(1)
			generation.Start(func(alive context.Context) {
				defer m.committing.Done()
				defer close(ended)
				defer m.enter(nil)
				m.keepCommitting(alive, generation)
			})
			select {
			case <-ended:
			case <-ctx.Done():
			}
		}
	})
	return m, nil
}

// next returns nil when ctx ends.
func (m *member) next(ctx context.Context, name string) *kafka.Generation {
	for failures := 0; ctx.Err() == nil; failures++ {
		generation, err := m.group.Next(ctx)
		if err == nil {
			return generation
		}
		if failures > 10 && ctx.Err() == nil {
			m.client.warn("join the Kafka group of "+name, err)
		}
	}
	return nil
}

// lag counts the unfinished records before the given ends, over the owned partitions.
func (m *member) lag(ends []int64) (lag int64) {
	m.ownedMu.Lock()
	defer m.ownedMu.Unlock()
	for id, p := range m.owned {
		if id < len(ends) {
			lag += p.lag(ends[id])
		}
	}
	return lag
}

func (m *member) assign(work context.Context, assigned []kafka.PartitionAssignment, feed func(*partition)) {
	m.ownedMu.Lock()
	defer m.ownedMu.Unlock()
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
