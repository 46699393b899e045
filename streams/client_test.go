package streams_test

import (
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/segmentio/kafka-go"

	"github.com/idiolect/idiolect/internal/testkit"
	"github.com/idiolect/idiolect/streams"
)

func TestViewHasEverythingAcknowledgedAfterSync(t *testing.T) {
	r := newRig(t, 3, upTo(100)...)
	var all, recent atomic.Int64
	view := in.Follow(r.client, func(int, streams.Record) { all.Add(1) })
	defer view.Close()
	fresh, err := in.FollowRecent(t.Context(), r.client, 0, func(int, streams.Record) { recent.Add(1) })
	check(t, err)
	defer fresh.Close()
	for n := range int64(20) {
		check(t, in.Publish(t.Context(), r.client, int(n)))
		check(t, view.Sync(t.Context()))
		check(t, fresh.Sync(t.Context()))
		if all.Load() != 101+n || recent.Load() != 1+n {
			t.Fatalf("after write %d the views have %d and %d", n, all.Load(), recent.Load())
		}
	}
}

func TestOpenRefusesAPermanentTopicThatLosesRecords(t *testing.T) {
	r := newRig(t, 1)
	for name, value := range map[string]string{"retention.ms": "1000", "retention.bytes": "1000000", "cleanup.policy": "compact"} {
		entries := []kafka.ConfigEntry{{ConfigName: name, ConfigValue: value}}
		if name != "retention.ms" {
			entries = append(entries, kafka.ConfigEntry{ConfigName: "retention.ms", ConfigValue: "-1"})
		}
		_, err := r.raw().CreateTopics(t.Context(), &kafka.CreateTopicsRequest{Topics: []kafka.TopicConfig{
			{Topic: r.config.Prefix + name, NumPartitions: 1, ReplicationFactor: 1, ConfigEntries: entries},
		}})
		check(t, err)
		if _, err = streams.Open(t.Context(), r.config, numbers(name)); err == nil || !strings.Contains(err.Error(), name+"="+value) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestEmbeddedBrokerIsSharedHandedOverAndDurable(t *testing.T) {
	t.Parallel()
	config := streams.Config{Dir: t.TempDir()}
	first, err := streams.Open(t.Context(), config, in)
	check(t, err)
	second, err := streams.Open(t.Context(), config, in)
	check(t, err)
	one, _ := first.Brokers(t.Context())
	other, _ := second.Brokers(t.Context())
	if !slices.Equal(one, other) || !strings.HasPrefix(one[0], "127.0.0.1:") {
		t.Fatalf("brokers %v and %v, want one on loopback", one, other)
	}
	check(t, in.Publish(t.Context(), first, 1))
	check(t, first.Close())
	check(t, in.Publish(t.Context(), second, 2))
	check(t, second.Close())

	r := rig{t: t, client: testkit.Connect(t, config, in)}
	if got := r.read(in); !slices.Equal(got, []int{1, 2}) {
		t.Errorf("after reopening: %v", got)
	}
}

func TestWriteRefusesAnOversizedRecord(t *testing.T) {
	r := newRig(t, 1)
	err := r.client.Write(t.Context(), streams.Record{Topic: in.Name, Value: make([]byte, 2<<20)})
	if err == nil || !strings.Contains(err.Error(), "too large") {
		t.Errorf("got %v", err)
	}
}
