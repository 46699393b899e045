package streams_test

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/segmentio/kafka-go"

	"github.com/idiolect/idiolect/internal/testkit"
	"github.com/idiolect/idiolect/streams"
)

var (
	check      = testkit.Check
	eventually = testkit.Eventually
	in, out    = numbers("in"), numbers("out")
)

func numbers(name string) streams.Topic[int] {
	return streams.Topic[int]{Name: name, Key: strconv.Itoa, Codec: streams.Codec[int]{
		Schema: "decimal",
		Encode: func(n int) ([]byte, error) { return []byte(strconv.Itoa(n)), nil },
		Decode: func(value []byte, schema string) (int, error) {
			if schema != "decimal" {
				return 0, errors.New("no schema")
			}
			return strconv.Atoi(strings.TrimSpace(string(value)))
		},
	}}
}

func upTo(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}

// rig is a Kafka with an input and an output topic.
type rig struct {
	t      *testing.T
	config streams.Config
	client *streams.Client

	mu   sync.Mutex
	dead []streams.Failure
}

func newRig(t *testing.T, partitions int, inputs ...int) *rig {
	t.Parallel()
	r := &rig{t: t, config: testkit.Kafka(t)}
	r.config.Partitions = partitions
	r.client = testkit.Connect(t, r.config, in, out)
	check(t, in.Publish(t.Context(), r.client, inputs...))
	return r
}

// start runs a stage from in to out, until the returned function or the test's end stops it.
func (r *rig) start(stage streams.Stage[int, int]) (stop func()) {
	if stage.Name = "copy"; stage.Out == nil {
		stage.In, stage.Out = in, []streams.AnyTopic{out}
	}
	stage.Dead = func(_ context.Context, failure streams.Failure) error {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.dead = append(r.dead, failure)
		return nil
	}
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error)
	go func() { ended <- stage.Run(ctx, r.client) }()
	stop = sync.OnceFunc(func() {
		cancel()
		if err := <-ended; err != nil {
			r.t.Error(err)
		}
	})
	r.t.Cleanup(stop)
	return stop
}

func (r *rig) read(topic streams.Topic[int]) (all []int) {
	check(r.t, topic.Scan(r.t.Context(), r.client, func(n int, _ streams.Record) error {
		all = append(all, n)
		return nil
	}))
	slices.Sort(all)
	return all
}

// raw is a client that the package did not write.
func (r *rig) raw() *kafka.Client {
	brokers, err := r.client.Brokers(r.t.Context())
	check(r.t, err)
	transport := new(kafka.Transport)
	r.t.Cleanup(transport.CloseIdleConnections)
	return &kafka.Client{Addr: kafka.TCP(brokers...), Transport: transport}
}

func (r *rig) committed(partition int) int64 {
	topic := r.config.Prefix + in.Name
	response, err := r.raw().OffsetFetch(r.t.Context(), &kafka.OffsetFetchRequest{
		GroupID: r.config.Prefix + "copy", Topics: map[string][]int{topic: {partition}},
	})
	if err != nil || len(response.Topics[topic]) == 0 {
		return -1 // the group's coordinator is not ready
	}
	return response.Topics[topic][0].CommittedOffset
}
