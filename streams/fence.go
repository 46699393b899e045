package streams

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/segmentio/kafka-go"
)

// fence keeps a member from writing for a partition that may have gone to another, whose later results it would overwrite.
type fence struct {
	writing    sync.RWMutex      // is read-held for a write, so that the member does not rejoin with one under way
	generation *kafka.Generation // nil between two
	sureUntil  atomic.Pointer[time.Time]
}

func (f *fence) enter(generation *kafka.Generation) {
	f.writing.Lock()
	defer f.writing.Unlock()
	f.generation = generation
}

// send is the client's, once the member is sure of its partitions. It drops the messages of those that are lost.
func (m *member) send(ctx context.Context, topic string, messages *[]kafka.Message) error {
	for ctx.Err() == nil {
		m.writing.RLock()
		sure, err := m.sure(ctx)
		if sure {
			*messages = slices.DeleteFunc(*messages, func(message kafka.Message) bool { return message.WriterData.(*partition).owned.Err() != nil })
			err = m.client.send(ctx, topic, messages)
		}
		if m.writing.RUnlock(); sure || err != nil {
			return err
		}
		sleep(ctx, pollInterval)
	}
	return ctx.Err()
}

// sure asks the group, unless it has lately: a process that was frozen or cut off has not yet heard that it is out.
func (m *member) sure(ctx context.Context) (bool, error) {
	if m.generation == nil {
		return false, nil
	} else if until := m.sureUntil.Load(); until != nil && time.Now().Before(*until) {
		return true, nil
	}
	until := time.Now().Add(m.session / 3)
	group, err := m.client.describeGroup(ctx, m.generation.GroupID)
	listed := slices.ContainsFunc(group.Members, func(other kafka.DescribeGroupsResponseMember) bool { return other.MemberID == m.generation.MemberID })
	if err != nil || !listed || group.GroupState != "Stable" {
		return false, err
	}
	m.sureUntil.Store(&until)
	return time.Now().Before(until), nil
}
