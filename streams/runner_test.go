package streams_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kgo"
	"go.opentelemetry.io/otel"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/streams"
)

func TestStageServesALaneThatLiesBehindAFlood(t *testing.T) {
	const flood = 12_000 // three times the window
	r := newRig(t, 1, append(upTo(flood), -1, -2, -3)...)
	var before atomic.Int64
	served := make(chan struct{})
	serve := sync.OnceFunc(func() { close(served) })
	r.start(stage{Batch: 100, Concurrency: 2, Lane: func(n int) string { return fmt.Sprint(n < 0) }, Handle: func(_ context.Context, batch []int) ([]int, error) {
		if slices.Min(batch) < 0 {
			if serve(); slices.Max(batch) >= 0 {
				t.Errorf("two lanes share the batch %v", batch)
			}
			return batch, nil
		}
		select {
		case <-served:
		case <-time.After(time.Second):
			before.Add(int64(len(batch)))
		}
		return batch, nil
	}})
	eventually(t, "the commit", func() bool { return r.committed(0) == flood+3 })
	if got := r.read(out); before.Load() > flood/2 || !slices.Equal(got, append([]int{-3, -2, -1}, upTo(flood)...)) {
		t.Errorf("%d outputs; %d of the flood went first", len(got), before.Load())
	}
}

func TestStageHandlesEachRecordOnceAcrossManyLanes(t *testing.T) {
	const records = 30_000
	r := newRig(t, 1, upTo(records)...)
	release := make(chan struct{})
	time.AfterFunc(2*time.Second, func() { close(release) }) // so that lanes fall behind
	lane := func(n int) string {
		if n%3 == 0 {
			return "busy"
		}
		return fmt.Sprint(n * 7919 % 150)
	}
	r.start(stage{Batch: 500, Concurrency: 8, Lane: lane, Handle: func(_ context.Context, batch []int) ([]int, error) {
		<-release
		return batch, nil
	}})
	eventually(t, "the commit", func() bool { return r.committed(0) == records })
	if got := r.read(out); !slices.Equal(got, upTo(records)) {
		t.Errorf("%d outputs, %d distinct", len(got), len(slices.Compact(got)))
	}
}

func TestStageIsRebuiltWhenACallHangs(t *testing.T) {
	r := newRig(t, 1, upTo(3)...)
	var calls atomic.Int64
	r.start(stage{Patience: time.Second, Handle: func(_ context.Context, batch []int) ([]int, error) {
		if calls.Add(1) == 2 {
			<-t.Context().Done() // and heeds no cancellation
		}
		return batch, nil
	}})
	eventually(t, "the commit", func() bool { return r.committed(0) == 3 })
	if got := slices.Compact(r.read(out)); !slices.Equal(got, upTo(3)) {
		t.Errorf("outputs: %v", got)
	}
}

func TestStageSkipsAbortedRecordsAndBuriesATombstone(t *testing.T) {
	r := newRig(t, 1)
	brokers, err := r.client.Brokers(t.Context())
	check(t, err)
	producer, err := kgo.NewClient(kgo.SeedBrokers(brokers...), kgo.TransactionalID(r.config.Prefix), kgo.DefaultProduceTopic(r.config.Prefix+in.Name))
	check(t, err)
	defer producer.Close()
	for n, ending := range []kgo.TransactionEndTry{kgo.TryCommit, kgo.TryAbort, kgo.TryCommit, kgo.TryAbort} {
		check(t, producer.BeginTransaction())
		record := &kgo.Record{Value: fmt.Append(nil, n), Headers: []kgo.RecordHeader{{Key: "avro.schema", Value: []byte("decimal")}}}
		check(t, producer.ProduceSync(t.Context(), record).FirstErr())
		check(t, in.Publish(t.Context(), r.client, 10+n)) // lies inside the transaction, and is no part of it
		check(t, producer.EndTransaction(t.Context(), ending))
	}
	check(t, r.client.Write(t.Context(), streams.Record{Topic: in.Name, Key: []byte("gone")}))
	stop := r.start(stage{Handle: func(_ context.Context, batch []int) ([]int, error) { return batch, nil }})
	eventually(t, "the commit", func() bool { return r.committed(0) == 13 })
	stop()
	if got := r.read(out); !slices.Equal(got, []int{0, 2, 10, 11, 12, 13}) || len(r.dead) != 1 || string(r.dead[0].Key) != "gone" {
		t.Errorf("outputs %v, dead %+v", got, r.dead)
	}
}

func TestStageCarriesEachRecordsTrace(t *testing.T) {
	spans := tracetest.NewSpanRecorder()
	provider := sdk.NewTracerProvider(sdk.WithSpanProcessor(spans), sdk.WithSampler(sdk.ParentBased(sdk.NeverSample())))
	otel.SetTracerProvider(provider)
	r := newRig(t, 1)
	traces := map[string]string{}
	for n := range 5 {
		ctx, span := sdk.NewTracerProvider().Tracer("producer").Start(t.Context(), "send")
		check(t, in.Publish(ctx, r.client, n))
		traces[fmt.Sprint(n)] = span.SpanContext().TraceID().String()
	}
	stop := r.start(stage{Batch: 5, Handle: func(_ context.Context, batch []int) ([]int, error) {
		slices.Reverse(batch)
		return batch, nil
	}})
	eventually(t, "the commit", func() bool { return r.committed(0) == 5 })
	stop()
	parents := map[string]bool{}
	for _, span := range spans.Ended() {
		parents["00-"+span.SpanContext().TraceID().String()+"-"+span.SpanContext().SpanID().String()+"-01"] = true
	}
	response, err := r.raw().Fetch(t.Context(), &kafka.FetchRequest{Topic: r.config.Prefix + out.Name, MaxBytes: 1 << 20})
	check(t, err)
	for range 5 {
		record, err := response.Records.ReadRecord()
		check(t, err)
		key, _ := kafka.ReadAll(record.Key)
		if header := string(record.Headers[len(record.Headers)-1].Value); !parents[header] || header[3:35] != traces[string(key)] {
			t.Errorf("output %s has the parent %s; its input had the trace %s", key, header, traces[string(key)])
		}
	}
}

func TestStagePausesOnlyTheLaneThatNeedsAPerson(t *testing.T) {
	r := newRig(t, 1, append([]int{-1}, upTo(100)...)...)
	var tries atomic.Int64
	var lastTold atomic.Value
	r.start(stage{
		Lane: func(n int) string { return fmt.Sprint(n < 0) },
		Paused: func(_ context.Context, cause error) {
			var of interface{ Lane() string }
			lastTold.Store(errors.As(cause, &of) && of.Lane() == "true")
		},
		Handle: func(_ context.Context, batch []int) ([]int, error) {
			if batch[0] < 0 {
				tries.Add(1)
				return nil, fault.Setup(errors.New("mend it"))
			}
			return batch, nil
		},
	})
	// Were the whole stage to wait, the others would each take a turn with another try.
	eventually(t, "the other lane", func() bool { return len(r.read(out)) == 100 || tries.Load() > 2 })
	if got := len(r.read(out)); got != 100 || lastTold.Load() != true || r.committed(0) > 0 {
		t.Errorf("%d outputs after %d tries, the lane is still said to be paused: %v", got, tries.Load(), lastTold.Load())
	}
}

func TestStageStartsWhereItIsToldOnlyTheFirstTime(t *testing.T) {
	now := time.Now()
	for want, start := range map[string]time.Time{"[1 2 3 4 5 6 7 8 9]": {}, "[3 4 5 6 7 8 9]": now.Add(-90 * time.Minute), "[4 5 6 7 8 9]": now.Add(time.Hour)} {
		t.Run(want, func(t *testing.T) {
			r := newRig(t, 2)
			for n := 1; n <= 3; n++ { // all in one partition, so the other has no record to start at
				check(t, r.client.Write(t.Context(), streams.Record{Topic: in.Name, Key: []byte("k"), Value: fmt.Append(nil, n), Schema: "decimal", Time: now.Add(time.Duration(n-4) * time.Hour)}))
			}
			check(t, in.StartAt(t.Context(), r.client, "copy", start))
			check(t, in.Publish(t.Context(), r.client, 4, 5, 6, 7, 8, 9)) // while nothing runs
			check(t, in.StartAt(t.Context(), r.client, "copy", start))
			r.start(stage{Handle: echo})
			eventually(t, "the commits", func() bool { return r.committed(0)+r.committed(1) == 9 })
			if got := fmt.Sprint(r.read(out)); got != want {
				t.Errorf("got %s", got)
			}
		})
	}
}
