package streams_test

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/segmentio/kafka-go"

	"github.com/idiolect/idiolect/internal/testkit"
	"github.com/idiolect/idiolect/streams"
)

// withoutOdd erases the odd numbers and what is no number, and makes 0 of 2.
func withoutOdd(event any, _ streams.Record) (any, bool) {
	if n, ok := event.(int); !ok || n%2 == 1 {
		return nil, true
	}
	return 0, event == 2
}

func placed(t *testing.T, client *streams.Client, topic streams.Topic[int]) map[string]int {
	all := map[string]int{}
	check(t, topic.Scan(t.Context(), client, func(n int, r streams.Record) error {
		all[fmt.Sprint(r.Partition, r.Offset, r.Time.UnixMilli())] = n
		return nil
	}))
	return all
}

// rewrite does what is left to do, on a connection of its own.
func rewrite(ctx context.Context, t *testing.T, config streams.Config, topics ...streams.AnyTopic) error {
	client, err := streams.Open(t.Context(), config, topics...)
	check(t, err)
	defer func() { check(t, client.Close()) }()
	r, err := client.Rewrite(ctx)
	if err == nil && r.Plan == nil {
		err = r.Begin(ctx, []byte(strings.Repeat("plan", 200_000)))
	}
	if err == nil && len(r.Plan) != 800_000 {
		t.Fatalf("the plan has %d bytes", len(r.Plan))
	}
	for i := 0; err == nil && i < len(topics); i++ {
		err = r.Apply(ctx, topics[i], withoutOdd)
	}
	if err != nil {
		return err
	}
	return r.End(ctx)
}

func TestRewritingKeepsOffsetsAndPositionsThroughAnyInterruption(t *testing.T) {
	r := newRig(t, 3, upTo(3000)...)
	stop := r.start(streams.Stage[int, int]{Batch: 500, Handle: func(_ context.Context, batch []int) ([]int, error) { return batch, nil }})
	eventually(t, "the copies", func() bool { return len(r.read(out)) >= 3000 })
	stop()
	check(t, in.Publish(t.Context(), r.client, 4000, 4001)) // which the stage has yet to see
	check(t, r.client.Write(t.Context(), streams.Record{Topic: in.Name, Key: []byte("a"), Value: []byte("no number")}))
	want, copies := placed(t, r.client, in), len(r.read(out))
	maps.DeleteFunc(want, func(_ string, n int) bool { return n%2 == 1 })
	for place, n := range want {
		if n == 2 {
			want[place] = 0
		}
	}

	interruptions := 0
	for patience := time.Millisecond; ; patience, interruptions = patience*5/4, interruptions+1 {
		ctx, cancel := context.WithTimeout(t.Context(), patience)
		err := rewrite(ctx, t, r.config, in)
		if cancel(); err == nil {
			break
		} else if patience > time.Minute {
			t.Fatal(err)
		}
	}
	r.client = testkit.Connect(t, r.config, in, out)
	if r.client.Rewriting() || interruptions < 5 {
		t.Fatalf("after %d interruptions, the journal is still there: %t", interruptions, r.client.Rewriting())
	}
	if got := placed(t, r.client, in); !maps.Equal(got, want) {
		t.Fatalf("after %d interruptions the records are %v, and should be %v", interruptions, got, want)
	}
	r.start(streams.Stage[int, int]{Handle: func(_ context.Context, batch []int) ([]int, error) { return batch, nil }})
	eventually(t, "the stage to go on", func() bool {
		_, lag, err := in.Consumed(t.Context(), r.client, "copy")
		return lag == 0 && err == nil
	})
	if now := r.read(out); len(now) != copies+1 || slices.Max(now) != 4000 || len(r.dead) > 0 {
		t.Errorf("%d copies became %d, with the dead letters %v", copies, len(now), r.dead)
	}
}

func TestRewritingATopicThatMayExpireLeavesNoTombstonesAndKeepsItsSettings(t *testing.T) {
	r, brief := newRig(t, 1), numbers("brief")
	name, admin := r.config.Prefix+brief.Name, r.raw()
	brief.Retention = time.Hour
	_, err := admin.CreateTopics(t.Context(), &kafka.CreateTopicsRequest{Topics: []kafka.TopicConfig{{
		Topic: name, NumPartitions: 1, ReplicationFactor: 1, ConfigEntries: []kafka.ConfigEntry{{ConfigName: "retention.ms", ConfigValue: "123456789"}},
	}}})
	check(t, err)
	writer := &kafka.Writer{Addr: admin.Addr, Transport: admin.Transport, Topic: name, BatchTimeout: time.Millisecond, RequiredAcks: kafka.RequireAll}
	for _, n := range []string{"1", "4", "5", "6"} {
		headers := []kafka.Header{{Key: "theirs", Value: []byte(n)}, {Key: "avro.schema", Value: []byte("decimal")}}
		check(t, writer.WriteMessages(t.Context(), kafka.Message{Value: []byte(n), Headers: headers}))
	}
	group := r.config.Prefix + "theirs"
	eventually(t, "a commit", func() bool {
		done, err := admin.OffsetCommit(t.Context(), &kafka.OffsetCommitRequest{GroupID: group, GenerationID: -1, Topics: map[string][]kafka.OffsetCommit{name: {{Offset: 3}}}})
		return err == nil && done.Topics[name][0].Error == nil
	})
	check(t, rewrite(t.Context(), t, r.config, brief))

	admin = r.raw()
	fetched, err := admin.Fetch(t.Context(), &kafka.FetchRequest{Topic: name, MinBytes: 1, MaxBytes: 1 << 20})
	check(t, err)
	first, err := fetched.Records.ReadRecord()
	check(t, err)
	position, err := admin.OffsetFetch(t.Context(), &kafka.OffsetFetchRequest{GroupID: group, Topics: map[string][]int{name: {0}}})
	check(t, err)
	settings, err := admin.DescribeConfigs(t.Context(), &kafka.DescribeConfigsRequest{
		Resources: []kafka.DescribeConfigRequestResource{{ResourceType: kafka.ResourceTypeTopic, ResourceName: name, ConfigNames: []string{"retention.ms"}}},
	})
	check(t, err)
	got := fmt.Sprint(fetched.HighWatermark, first.Headers[0], position.Topics[name][0].CommittedOffset, " ", settings.Resources[0].ConfigEntries[0].ConfigValue)
	if got != "2 {theirs [52]} 1 123456789" {
		t.Errorf("the end, a header, the position and the retention are %s", got)
	}
}

// A cluster acknowledges a deletion before its brokers have acted on it.
func TestRewritingIsOverForWhoeverConnectsOnceItHasEnded(t *testing.T) {
	r := newRig(t, 1)
	for round := range 200 {
		rewrite, err := r.client.Rewrite(t.Context())
		check(t, err)
		check(t, rewrite.Begin(t.Context(), []byte("plan")))
		check(t, rewrite.End(t.Context()))
		client, err := streams.Open(t.Context(), r.config)
		check(t, err)
		if check(t, client.Close()); client.Rewriting() {
			t.Fatalf("the journal is still there in round %d", round)
		}
	}
}
