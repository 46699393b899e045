package pipeline_test

import (
	"context"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/linkedin/goavro/v2"
	"github.com/tidwall/gjson"
	"github.com/twmb/franz-go/pkg/sr"
	"github.com/twmb/franz-go/pkg/sr/srfake"

	"github.com/idiolect/idiolect/internal/app"
	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/pipeline"
	"github.com/idiolect/idiolect/internal/pipeline/bound"
	"github.com/idiolect/idiolect/internal/pipeline/kafka"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/internal/testkit"
	"github.com/idiolect/idiolect/internal/testkit/apptest"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
)

// shout is a stand-in for a model.
func shout(_ context.Context, requests []schemas.TransferRequest) (results []schemas.TransferResult, _ error) {
	for _, request := range requests {
		results = append(results, schemas.TransferResult{ID: request.ID, Checkpoint: "s-0001", Text: strings.ToUpper(request.Text)})
	}
	return results, nil
}

// records reads a topic as another program would.
func records(t *testing.T, client *streams.Client, name string) (all []streams.Record) {
	topic := streams.Topic[bool]{Name: "/" + name, Codec: streams.Codec[bool]{Decode: func([]byte, string) (bool, error) { return true, nil }}}
	check(t, topic.Scan(t.Context(), client, func(_ bool, record streams.Record) error { all = append(all, record); return nil }))
	return all
}

// finish runs a step until it has committed all of its topic.
func finish[T any](t *testing.T, a *app.App, name string, in streams.Topic[T], step pipeline.Step) {
	t.Helper()
	check(t, a.Pipeline.Await(t.Context(), "s", []pipeline.Step{step}, func(pipeline.Show) (bool, error) {
		_, lag, err := in.Consumed(t.Context(), a.Kafka, name)
		return lag == 0, err
	}))
}

// restyleBound runs the first binding with the stand-in.
func restyleBound(t *testing.T, a *app.App) {
	b := &bound.Binding{Binding: a.Settings.Bindings()[0], Registry: apptest.Must(kafka.RegistryOf(a.Settings.Kafka))(t)}
	finish(t, a, "bound", b.In(), pipeline.Stage("bound", b.In(), func(_ context.Context, s *pipeline.Wiring[bound.Record, bound.Result]) error {
		b.Wire(s, shout)
		return nil
	}, b.Out()))
}

var reviews = []string{"kafka.partitions=1", "bind.b.topic=in", "bind.b.results=out", "bind.b.text=body", "bind.b.style=s"}

func TestJSONInConfluentsFrameNeedsNoRegistry(t *testing.T) {
	a := apptest.Open(t, reviews...)
	const frame = "\x00\x00\x00\x00\x0c"
	check(t, a.Kafka.Write(t.Context(), streams.Record{Topic: "/in", Value: []byte(frame + `{"body": "Hi."}`)}))
	restyleBound(t, a)
	if got := records(t, a.Kafka, "out"); len(got) != 1 || string(got[0].Value) != `{"body": "Hi.","restyled":"HI.","restyled_error":null}` {
		t.Errorf("got %+v", got)
	}
}

func TestAFramedResultHasItsOwnSchemaInTheRegistry(t *testing.T) {
	const change = `{"type":"record","name":"Envelope","fields":[
		{"name":"before","type":["null",{"type":"record","name":"Value","fields":[{"name":"body","type":"string"}]}]},{"name":"after","type":["null","Value"],"default":null},
		{"name":"source","type":{"type":"record","name":"Source","namespace":"io.debezium.connector.postgresql","fields":[
			{"name":"snapshot","type":[{"type":"string","connect.default":"false","connect.name":"io.debezium.data.Enum"},"null"],"default":"false"}]}},
		{"name":"op","type":"string"}],"namespace":"shop.public.reviews"}`
	server := srfake.New()
	t.Cleanup(server.Close)
	registry := apptest.Must(sr.NewClient(sr.URLs(server.URL())))(t)
	framed := func(subject string, schema sr.Schema, body string) streams.Record {
		id := apptest.Must(registry.RegisterSchema(t.Context(), subject, schema, -1, -1))(t)
		return streams.Record{Topic: "/in", Key: []byte("k"), Value: append(binary.BigEndian.AppendUint32([]byte{0}, uint32(id)), body...)}
	}
	a := apptest.Open(t, append(reviews, "registry.url="+server.URL(), "bind.b.text=after.body", "bind.b.alternatives=2")...)
	closed := sr.Schema{Type: sr.TypeJSON, Schema: `{"properties":{"after":{}},"additionalProperties":false}`}
	check(t, a.Kafka.Write(t.Context(),
		framed("avro", sr.Schema{Schema: change}, "\x00\x02\x06Hi.\x02\x02c"), framed("avro", sr.Schema{Schema: change}, "\x02\x06Hi.\x00\x00\x08last\x02d"),
		framed("json", closed, `{"after":{"body":"Hi."}}`), framed("json", closed, `"no object"`)))
	restyleBound(t, a)
	var got []string
	for _, r := range records(t, a.Kafka, "out") {
		schema, text := apptest.Must(registry.SchemaByID(t.Context(), int(binary.BigEndian.Uint32(r.Value[1:]))))(t), r.Value[5:]
		if schema.Type == sr.TypeAvro {
			codec := apptest.Must(goavro.NewCodecForStandardJSONFull(schema.Schema))(t)
			native, _, err := codec.NativeFromBinary(text)
			check(t, err)
			text = apptest.Must(codec.TextualFromNative(nil, native))(t)
		} else {
			got = append(got, gjson.Get(schema.Schema, "properties.@values.#.oneOf.1.type").Raw)
		}
		got = append(got, gjson.GetBytes(text, "[after.body,restyled,restyled_error,restyled_alternatives]").Raw)
	}
	if want := []string{`["Hi.","HI.",null,["HI."]]`, `[null,null,null]`, `["string","string","array"]`, `["Hi.","HI.",null,["HI."]]`}; !slices.Equal(got, want) {
		t.Errorf("got %s", got)
	}
	if letters := apptest.Must(a.Pipeline.DeadLetters(t.Context()))(t); len(letters) != 1 || !strings.Contains(letters[0].Cause, "write Avro records or JSON objects") {
		t.Errorf("the dead letters are %+v", letters)
	}
}

func TestABindingLearnsFromItsStartOn(t *testing.T) {
	a := apptest.Open(t, "kafka.partitions=1", "bind.b.topic=in", "bind.b.style=s", "bind.b.start=2026-01-31")
	for day, text := range []string{"This one came too early.", "This one came in good time."} {
		check(t, a.Kafka.Write(t.Context(), streams.Record{Topic: "/in", Value: []byte(text), Time: time.Date(2026, 1, 30+day, 12, 0, 0, 0, time.UTC)}))
	}
	finish(t, a, "embed.bind.b", streams.Topic[any]{Name: "/in"}, a.Pipeline.Intake[0])
	var got []string
	check(t, topics.Sentences.Scan(t.Context(), a.Kafka, func(s schemas.Sentence, _ streams.Record) error { got = append(got, s.Text); return nil }))
	if !slices.Equal(got, []string{"This one came in good time."}) {
		t.Errorf("got %q", got)
	}
}

func TestABoundResultHasItsRecordsOrderAndTimeAndSaysWhatWasDone(t *testing.T) {
	a, then := apptest.Open(t, reviews...), time.UnixMilli(1_700_000_000_000)
	for i, value := range [][]byte{fmt.Appendf(nil, `{"body":%q}`, strings.Repeat("Long. ", 200)), []byte(`{"body":"OK"}`), []byte(`{}`), nil} {
		check(t, a.Kafka.Write(t.Context(), streams.Record{Topic: "/in", Key: []byte("k"), Value: value, Time: then.Add(time.Duration(i) * time.Second)}))
	}
	restyleBound(t, a)
	got := "\n"
	for _, r := range records(t, a.Kafka, "out") {
		got += fmt.Sprintf("%s %v %v %s\n", r.Key, r.Time.Sub(then), r.Value == nil, r.Headers)
	}
	if want := `
k 0s false [{idiolect.checkpoint s-0001} {idiolect.changed true} {idiolect.source 0:0}]
k 1s false [{idiolect.checkpoint s-0001} {idiolect.changed false} {idiolect.source 0:1}]
k 2s false [{idiolect.checkpoint } {idiolect.changed false} {idiolect.source 0:2}]
k 3s true [{idiolect.source 0:3}]
`; got != want {
		t.Errorf("got %s", got)
	}
	outcomes := map[string]float64{}
	for _, family := range apptest.Must(a.Metrics.Gather())(t) {
		for _, series := range family.GetMetric() {
			if family.GetName() == "idiolect_stage_records_total" {
				outcomes[series.GetLabel()[0].GetValue()] = series.GetCounter().GetValue()
			}
		}
	}
	if !maps.Equal(outcomes, map[string]float64{"done": 3, "error": 1, "retried": 0, "dead": 0}) {
		t.Errorf("the metrics have %v", outcomes)
	}
}

func TestTheResultsOfOneIDComeInOrderWithItsTombstone(t *testing.T) {
	a := apptest.Open(t, "kafka.partitions=1", "results.format=json")
	for _, record := range []streams.Record{
		{Value: fmt.Appendf(nil, `{"id": "k", "style": "s", "text": %q}`, strings.Repeat("Long. ", 200))},
		{Value: []byte(`{"id": "k", "style": "s", "text": "Short."}`)}, {Key: []byte("k")},
	} {
		record.Topic = topics.Requests.Name
		check(t, a.Kafka.Write(t.Context(), record))
	}
	finish(t, a, "answer", topics.Requests, pipeline.Stage("answer", topics.Requests, func(_ context.Context, s *pipeline.Wiring[topics.Request, schemas.TransferResult]) error {
		waited := false
		s.Answer(func(r topics.Request) (string, string) { return r.Style, r.Text }, func(r schemas.TransferResult) schemas.TransferResult { return r },
			func(ctx context.Context, batch []topics.Request) ([]schemas.TransferResult, error) {
				if len(batch[0].Text) > 1000 && !waited {
					waited = true
					return nil, fault.Wait(200*time.Millisecond, "the others, if they can pass")
				}
				return shout(ctx, []schemas.TransferRequest{batch[0].TransferRequest})
			})
		return nil
	}, topics.TransferResults))
	name, got := a.Settings.KafkaPrefix+topics.TransferResults.Name, ""
	theirs := testkit.Connect(t, streams.Config{Brokers: apptest.Must(a.Kafka.Brokers(t.Context()))(t)}, streams.Topic[any]{Name: "/" + name})
	for _, r := range records(t, theirs, name) {
		got += fmt.Sprintf("%s:%.5s ", r.Key, gjson.GetBytes(r.Value, "text"))
	}
	if got != "k:LONG. k:SHORT k: " {
		t.Errorf("got %s", got)
	}
}
