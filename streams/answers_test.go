package streams_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gofrs/flock"
	"github.com/segmentio/kafka-go"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/testkit"
	"github.com/idiolect/idiolect/streams"
)

// A number's key is its hundreds. In a list of a key's records, 0 is a tombstone.
var asked, answered = byHundreds(in), byHundreds(out)

func byHundreds(topic streams.Topic[int]) streams.Topic[int] {
	topic.Key = func(n int) string { return strconv.Itoa(n / 100) }
	return topic
}

func echo(_ context.Context, batch []int) ([]int, error) { return batch, nil }

func (r *rig) answer(s stage) (stop func()) {
	s.In, s.Out, s.Answers = asked, []streams.AnyTopic{answered}, true
	return r.start(s)
}

func (r *rig) ask(key string, numbers ...int) {
	for _, n := range numbers {
		record := streams.Record{Topic: in.Name, Key: []byte(key)}
		if n != 0 {
			record.Value, record.Schema = fmt.Append(nil, n), "decimal"
		}
		check(r.t, r.client.Write(r.t.Context(), record))
	}
}

// answers reads the output topic as another program's, so as to get its tombstones.
func (r *rig) answers() map[string][]int {
	theirs := streams.Topic[int]{Name: "/" + r.config.Prefix + out.Name, Codec: streams.Codec[int]{
		Decode: func(value []byte, _ string) (int, error) { return strconv.Atoi("0" + string(value)) },
	}}
	client, err := streams.Open(r.t.Context(), r.config, theirs)
	check(r.t, err)
	byKey := map[string][]int{}
	check(r.t, errors.Join(theirs.Scan(r.t.Context(), client, func(n int, record streams.Record) error {
		byKey[string(record.Key)] = append(byKey[string(record.Key)], n)
		return nil
	}), client.Close()))
	return byKey
}

func (r *rig) expect(want string) {
	r.t.Helper()
	if got := fmt.Sprint(r.answers()); got != want {
		r.t.Errorf("the answers are %s, want %s", got, want)
	}
}

func TestStageAnswersAKeyInOrderWhileOthersPass(t *testing.T) {
	r := newRig(t, 1)
	r.ask("1", 101, 102, 0)
	r.ask("2", 201, 202, 0, 204)
	r.ask("3", 301, 302)
	var flaky atomic.Int64
	s := stage{Concurrency: 4, Lane: func(n int) string { return fmt.Sprint(n % 2) }}
	s.Handle = func(ctx context.Context, batch []int) ([]int, error) {
		switch n := batch[0]; {
		case n == 101:
			<-ctx.Done()
		case n == 201 && flaky.Add(1) == 1:
			return nil, errors.New("once")
		case n == 301:
			return nil, fault.Permanent(errors.New("hopeless"))
		}
		return batch, ctx.Err()
	}
	stop := r.answer(s)
	eventually(t, "the other keys", func() bool { got := r.read(out); return slices.Contains(got, 204) && slices.Contains(got, 302) })
	stop()
	r.expect("map[2:[201 202 0 204] 3:[302]]")

	s.Handle = echo // nothing was committed, so all is answered again
	r.answer(s)
	eventually(t, "the commit", func() bool { return r.committed(0) == 9 })
	r.expect("map[1:[101 102 0] 2:[201 202 0 204 201 202 0 204] 3:[302 301 302]]")
}

func TestStageKeepsAKeysOrderWhenItsFirstRecordLiesInAFlood(t *testing.T) {
	const flood = 4500 // more than the window
	r, slow := newRig(t, 1), make([]int, flood)
	for i := range slow {
		slow[i] = 100*i + 1
	}
	last, other := slow[flood-1], 100*flood+2
	check(t, asked.Publish(t.Context(), r.client, append(slow, last+1, other)...))
	passed := make(chan struct{})
	r.answer(stage{Batch: 500, Concurrency: 2, Lane: func(n int) string { return fmt.Sprint(n % 2) }, Handle: func(_ context.Context, batch []int) ([]int, error) {
		select {
		case <-passed:
		default:
			if batch[0]%2 == 1 {
				return nil, fault.Wait(50*time.Millisecond, "the other key")
			}
		}
		return batch, nil
	}})
	eventually(t, "the other key", func() bool { return slices.Contains(r.read(out), other) })
	close(passed)
	eventually(t, "the commit", func() bool { return r.committed(0) == flood+2 })
	if got := r.answers(); len(got) != flood+1 || !slices.Equal(got[asked.Key(last)], []int{last, last + 1}) {
		t.Errorf("%d keys, and the flood's last has %v", len(got), got[asked.Key(last)])
	}
}

func TestStageWritesNoAnswerForAPartitionThatItHasLost(t *testing.T) {
	r := newRig(t, 2)
	r.ask("1", 101, 0)
	r.ask("2", 201, 0)
	if ends, err := in.Ends(t.Context(), r.client); err != nil || ends[0] != 2 {
		t.Fatalf("the keys share a partition: %v, %v", ends, err)
	}
	r.ask("3", 301) // keeps the one call busy, in a lane of its own, while the others gather
	held, release := make(chan struct{}), make(chan struct{})
	var gathered atomic.Bool
	r.answer(stage{Batch: 2, Lane: func(n int) string { return fmt.Sprint(n == 301) }, Handle: func(_ context.Context, batch []int) ([]int, error) {
		if len(batch) == 2 && !gathered.Swap(true) {
			close(held)
			<-release
		} else if !gathered.Load() {
			time.Sleep(50 * time.Millisecond)
			return nil, fault.Wait(0, "a batch of both partitions")
		}
		return batch, nil
	}})
	<-held
	r.answer(stage{Handle: echo})
	eventually(t, "a partition to move and be finished", func() bool { return max(r.committed(0), r.committed(1)) >= 2 })
	close(release)
	eventually(t, "the other", func() bool { return r.committed(0)+r.committed(1) == 5 })
	r.expect("map[1:[101 0] 2:[201 0] 3:[301]]")
}

// link returns a client that reaches the rig's embedded broker through a connection that can be cut.
func (r *rig) link() (_ *streams.Client, cut func(bool)) {
	brokers, err := r.client.Brokers(r.t.Context())
	check(r.t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(r.t, err)
	config := r.config
	config.Dir = r.t.TempDir()
	lock := flock.New(filepath.Join(config.Dir, "lock"))
	check(r.t, errors.Join(lock.Lock(), os.WriteFile(filepath.Join(config.Dir, "address"), []byte(listener.Addr().String()), 0o600)))
	r.t.Cleanup(func() { check(r.t, errors.Join(listener.Close(), lock.Unlock())) })
	var down atomic.Bool
	pass := func(to, from net.Conn) {
		for data := make([]byte, 1<<16); ; {
			n, err := from.Read(data)
			if err != nil || down.Load() {
				_ = errors.Join(to.Close(), from.Close())
				return
			}
			_, _ = to.Write(data[:n])
		}
	}
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			if far, err := net.Dial("tcp", brokers[0]); err == nil {
				go pass(near, far)
				go pass(far, near)
			}
		}
	}()
	return testkit.Connect(r.t, config, in, out), down.Store
}

func TestAWorkerThatWasCutOffDoesNotBringADeletedKeyBack(t *testing.T) {
	t.Parallel()
	r := &rig{t: t, config: streams.Config{Dir: t.TempDir()}}
	r.client = testkit.Connect(t, r.config, in, out)
	r.ask("1", 101, 0)
	client, cut := r.link()
	calls := make(chan context.Context, 2)
	(&rig{t: t, client: client}).answer(stage{Handle: func(ctx context.Context, batch []int) ([]int, error) {
		cut(true)
		calls <- ctx
		return batch, nil
	}})
	call := <-calls
	r.answer(stage{Handle: echo})
	eventually(t, "the second worker to take over", func() bool { return r.committed(0) == 2 })
	cut(false)
	<-call.Done()
	r.expect("map[1:[101 0]]")
}

func TestStageGivesAnAnswerItsRecordsTimeAndPlace(t *testing.T) {
	r, then := newRig(t, 1, 7), time.UnixMilli(time.Now().Add(-48*time.Hour).UnixMilli())
	headers := []streams.Header{{Key: "mark", Value: []byte("old")}, {Key: "idiolect.source", Value: []byte("9:9")}, {Key: "tenant", Value: []byte("7")}}
	check(t, r.client.Write(t.Context(), streams.Record{Topic: in.Name, Value: []byte("101"), Schema: "decimal", Time: then, Headers: headers}))
	r.answer(stage{Handle: echo, Mark: func(_, n int) ([]streams.Header, bool) {
		return []streams.Header{{Key: "mark", Value: fmt.Append(nil, n)}}, false
	}})
	eventually(t, "the commit", func() bool { return r.committed(0) == 2 })
	got := map[int]streams.Record{}
	check(t, out.Scan(t.Context(), r.client, func(n int, record streams.Record) error { got[n] = record; return nil }))
	if record := got[101]; !record.Time.Equal(then) || fmt.Sprintf("%s", record.Headers) != "[{tenant 7} {mark 101} {idiolect.source 0:1}]" {
		t.Errorf("the answer has the time %v and the headers %s", record.Time, record.Headers)
	}
}

// Apache Kafka refuses a time that is over an hour ahead, unless the topic allows it. The embedded broker takes any.
func TestStageAnswersARecordFromTheFuture(t *testing.T) {
	r := newRig(t, 1)
	_, err := r.raw().AlterConfigs(t.Context(), &kafka.AlterConfigsRequest{Resources: []kafka.AlterConfigRequestResource{{
		ResourceType: kafka.ResourceTypeTopic, ResourceName: r.config.Prefix + in.Name,
		Configs: []kafka.AlterConfigRequestConfig{{Name: "retention.ms", Value: "-1"}, {Name: "message.timestamp.after.max.ms", Value: "86400000"}},
	}}})
	check(t, err)
	check(t, r.client.Write(t.Context(), streams.Record{Topic: in.Name, Value: []byte("101"), Schema: "decimal", Time: time.Now().Add(12 * time.Hour)}))
	r.answer(stage{Handle: echo})
	eventually(t, "the commit", func() bool { return r.committed(0) == 1 })
	r.expect("map[1:[101]]")
}
